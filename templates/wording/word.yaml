# What only the Word copy says.
working copy: '{{ "Working copy."|marked("bold") }}'
record:
  pdf: The pack of record is pack.pdf, with the results.json whose SHA-256 begins {{ results[:12]|marked("hash") }}.
  html: The pack of record is pack.html, with the results.json whose SHA-256 begins {{ results[:12]|marked("hash") }}.
  otherwise: The pack of record is the folder that holds the results.json whose SHA-256 begins {{ results[:12]|marked("hash") }}.
editing: To edit this file, save it outside the pack’s folder.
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
