{# The Word copy's styles. One of the same name in the firm's own template wins. Sizes and spaces are in points. -#}
{% macro font(size=none, colour=none, bold=false, italic=false) -%}
<w:rPr>{% if bold %}<w:b/>{% endif %}{% if italic %}<w:i/>{% endif %}
{%- if colour %}<w:color w:val="{{ palette[colour] }}"/>{% endif %}
{%- if size %}<w:sz w:val="{{ (size * 2)|int }}"/><w:szCs w:val="{{ (size * 2)|int }}"/>{% endif %}</w:rPr>
{%- endmacro %}
{% macro line(side, width, colour, gap=0) -%}
<w:{{ side }} w:val="single" w:sz="{{ (width * 8)|int }}" w:space="{{ gap }}" w:color="{{ palette[colour] }}"/>
{%- endmacro %}
{% macro paragraph(name, letters="", before=0, after=5, keep=false, frame="", more="") -%}
<w:style w:type="paragraph" w:styleId="{{ name|replace(' ', '') }}"><w:name w:val="{{ name }}"/><w:basedOn w:val="Normal"/>
{%- if keep %}<w:next w:val="Normal"/>{% endif %}<w:qFormat/>
<w:pPr>{% if keep %}<w:keepNext/><w:keepLines/>{% endif %}{{ frame }}
<w:spacing w:before="{{ (before * 20)|int }}" w:after="{{ (after * 20)|int }}"/>{{ more }}</w:pPr>{{ letters }}</w:style>
{%- endmacro %}
{% macro character(name, letters) -%}
<w:style w:type="character" w:styleId="{{ name|replace(' ', '') }}"><w:name w:val="{{ name }}"/>{{ letters }}</w:style>
{%- endmacro %}
{% macro border(side, width, colour, gap) %}<w:pBdr>{{ line(side, width, colour, gap) }}</w:pBdr>{% endmacro %}
{% set right_tab %}<w:tabs><w:tab w:val="right" w:pos="{{ width }}"/></w:tabs>{% endset %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults><w:rPrDefault><w:rPr>
<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:sz w:val="20"/><w:szCs w:val="20"/><w:lang w:val="en-GB"/>
</w:rPr></w:rPrDefault></w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/>
<w:pPr><w:widowControl/><w:spacing w:after="100"/></w:pPr>{{ font(colour="ink") }}</w:style>

{{ paragraph("Title", font(22, "heading", true), after=1, keep=true) }}
{{ paragraph("Subtitle", font(12, "muted"), keep=true) }}
{{ paragraph("heading 1", font(15, "heading", true), 16, 4, true, border("top", 0.75, "primary", 5), '<w:outlineLvl w:val="0"/>') }}
{{ paragraph("heading 2", font(11, "heading", true), 8, 2, true, more='<w:outlineLvl w:val="1"/>') }}
{{ paragraph("caption", font(9.5, bold=true), 8, 3, true) }}
{{ paragraph("TOC Heading", font(15, "heading", true), 10, 4, true) }}
{{ paragraph("toc 1", after=1, frame='<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="%d"/></w:tabs>' % width) }}
{{ paragraph("header", font(8, "muted"), after=0) }}
{{ paragraph("footer", font(8, "muted"), after=0) }}
{{ paragraph("List Bullet", after=2) }}
{{ paragraph("List Number", after=2) }}
{{ character("Strong", font(bold=true)) }}
{{ character("Emphasis", font(italic=true)) }}

{{ paragraph("Pack Header", font(8, "muted"), after=0, frame=right_tab) }}
{{ paragraph("Pack Footer", font(8, "muted"), after=0, frame=right_tab) }}
{{ paragraph("Pack Kicker", font(10, "muted", true), 2, 0, true, border("top", 4, "primary", 6)) }}
{{ paragraph("Pack Facts", font(9.5), after=7, frame=border("top", 0.5, "rule", 4)) }}
{{ paragraph("Pack Lead", font(11.5, "heading"), keep=true) }}
{{ paragraph("Pack Note", font(8.5, "muted"), 3, 6) }}
{{ paragraph("Pack Terms", font(8, "muted"), 4, 0, frame=border("top", 0.5, "rule", 4)) }}
{{ paragraph("Pack Figure", after=4) }}
{{ paragraph("Pack Cell", font(8.5), 1.5, 1.5) }}
{{ paragraph("Pack Small Cell", font(7.5), 1.5, 1.5) }}
{{ paragraph("Pack Gap", font(3), after=0) }}
{{ paragraph("Pack Commentary", after=3, frame=border("left", 2.5, "accent", 8), more='<w:ind w:left="200"/>') }}
{% set box %}<w:pBdr>{% for side in ("top", "left", "bottom", "right") %}{{ line(side, 0.75, "primary", 5) }}{% endfor %}</w:pBdr>{% endset %}
{{ paragraph("Pack Ask", "", 8, 6, frame=box, more='<w:ind w:left="120" w:right="120"/><w:contextualSpacing/>') }}
{% for name, colour, wash in (
  ("Green", "green", "green-wash"), ("Amber", "amber", "amber-wash"), ("Red", "red", "red-wash"), ("Grey", "muted", "wash")) %}
{% set frame %}<w:keepLines/><w:pBdr>
{{ line("top", 0.5, wash, 4) }}{{ line("left", 5, colour, 8) }}{{ line("bottom", 0.5, wash, 4) }}
</w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="{{ palette[wash] }}"/>{% endset %}
{{ paragraph("Pack Verdict " ~ name, after=0, frame=frame, more='<w:ind w:left="260"/>') }}
{{ character("Pack " ~ name, font(colour=colour, bold=name != "Grey")) }}
{% endfor %}
{{ character("Pack Label", font(8.5, "muted")) }}
{{ character("Pack Answer", font(20, bold=true)) }}
{{ character("Pack Small Answer", font(13, bold=true)) }}
{{ character("Pack Headline", font(11.5)) }}
{{ character("Pack Hash", "") }}

<w:style w:type="table" w:styleId="PackTable"><w:name w:val="Pack Table"/><w:tblPr>
<w:tblBorders>{{ line("bottom", 0.5, "rule") }}{{ line("insideH", 0.5, "rule") }}</w:tblBorders>
<w:tblCellMar><w:left w:w="50" w:type="dxa"/><w:right w:w="50" w:type="dxa"/></w:tblCellMar></w:tblPr>
<w:tblStylePr w:type="firstRow">{{ font(bold=true) }}
<w:tcPr><w:tcBorders>{{ line("bottom", 0.75, "ink") }}</w:tcBorders></w:tcPr></w:tblStylePr></w:style>
<w:style w:type="table" w:styleId="PackPair"><w:name w:val="Pack Pair"/><w:tblPr>
<w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:right w:w="0" w:type="dxa"/></w:tblCellMar></w:tblPr></w:style>
</w:styles>
