title: Response to price
sentence:
  untested: The response to price was not tested, because {{ own.reason|term("whys") }}.
  alarm: >-
    Customers are {{ own.tilt.value|way("less", "more", 1) }} sensitive to price than the model expects:
    as {{ own.label }} rises, {{ nouns.subject }} {{ own.tilt.value|way("gain on", "fall behind", 1) }} those expected ({{ own.p_value|p_statement }}).
  slight: Customers may be {{ own.tilt.value|way("less", "more", 1) }} sensitive to price than the model expects, but the gap is too small or too uncertain to act on.
  thin: No error in the response to price is proven, but the data is too thin to show a modest one.
  otherwise: Customers answer changes in price as the model expects.
tilt: >-
  Against the model, the odds of a {{ nouns.one }} at the top of the range of {{ own.label }} are {{ own.tilt.value|fixed(2) }} times those at the bottom
  (95% interval {{ own.tilt.lower|fixed(2) }} to {{ own.tilt.upper|fixed(2) }}; 1 is right).
caveat: Unless prices were set at random, customers in different bands differ in other ways too.
chart title:
  alarm: "{{ own.label }}: the gap between actual and expected moves with the price"
  otherwise: "{{ own.label }}: no clear and material trend in the gap"
tables:
  price change: ["By band of {{ own.label }}", Band, "{{ nouns.weight|sentence }}|count", Actual rate|percent, Expected rate|percent, A/E|ratio]
methods:
  - >-
    {{ "Response to price."|marked("bold") }} In each band of price change, the gap between actual and expected log odds is set against the band’s rank,
    by weighted least squares. The slope is tested; a shift in level does not move it.
