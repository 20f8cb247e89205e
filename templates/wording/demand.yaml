# Conversion and retention. Every other file is written about claims; this one puts a pack into demand's words.
# Phrases are replaced wherever a sentence has them, the longest first. Braces hold the target's nouns.
phrases:
  claims: "{subject}"
  claim: "{one}"
  claim counts: "{subject}"
  mature claims: "{weight}"
  mature period: period
  mature periods: periods
  exposure: "{weight}"
  exposure (years): "{weight}"
  high risks from low: likely customers from unlikely
  high and low risks: likely and unlikely customers
  low and high risks: unlikely and likely customers
  low risks to high: unlikely customers to likely
  the lowest risks to the highest: the least likely customers to the most
  lowest risks: least likely customers
  higher risks: customers who are more likely to {verb}
  lower risks: customers who are less likely to {verb}
  range of risks: range of predictions
  bands of risk: bands of prediction
  level of risk: level of prediction
  mix of risk: mix of customers
  every risk: every customer
  riskiest: highest
  risks: customers
  rating factors: features
  mispriced: misjudged
  mispricing: an error
  misprice: misjudge
  underprices: under-predicts
  price dislocation: change in predictions
  Poisson: binomial
# The sentences below stand in for those of the topic that heads them.
