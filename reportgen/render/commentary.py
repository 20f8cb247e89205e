"""The author's Markdown as HTML. Raw HTML, links and images stay as typed."""

from markupsafe import Markup

from reportgen.render.typefaces import without_controls


def markdown(text: str) -> Markup:
    from markdown_it import MarkdownIt

    parser = (
        MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "image", "autolink", "reference"])
    )
    tokens = parser.parse(without_controls(text.replace("\r\n", "\n")))
    for token in tokens:
        # Whatever their level, the author's headings sit beneath the section's own.
        if token.type.startswith("heading_"):
            token.tag = "h3"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
