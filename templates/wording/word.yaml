# What only the Word copy says.
working copy: >-
  {{ "Working copy."|marked("bold") }} The pack of record is {{ record }}, in the pack whose results.json has a SHA-256
  that begins {{ results[:12]|marked("hash") }}. To edit this file, save it outside that pack’s folder.
record: {pdf: pack.pdf, html: pack.html, otherwise: results.json itself}
not applied: What the firm’s {{ names|join(" or ") }} adds to the pack of record, or hides in it, is not reflected here.
stylesheet: stylesheet
running: Working copy
dateline:
  monitoring: "{{ pack.period }} · As at {{ pack.as_at|long_date }}"
  validation: As at {{ pack.as_at|long_date }}
  committee: As at {{ pack.as_at|long_date }}
page: [Page, of]
contents: Contents
appendix: Appendix
nouns: {table: Table, figure: Figure}
logo: '{{ pack.look.firm or "The firm" }}: logo'
picture: Picture
left out: "[Shown only in the PDF and the HTML: {{ what }}]"
drawing: a drawing
