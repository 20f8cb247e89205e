title: Level of {{ nouns.claims }}
score:
  label: {monitoring: Lasting level, validation: Level}
  abbreviation: A/E
  question: {monitoring: "Actual over expected claims (A/E), without season or random variation", validation: Actual over expected claims (A/E)}
  limit: "{{ limits.ae_green|band }}"
# Conversion and retention alone have these two.
counts: "{{ actual|fixed(0) }} {{ rarer }} against {{ expected|fixed(0) }} expected"
premium: At the average premium of {{ average|cash }}, {{ judged }} has {{ gap|abs|cash }} {{ gap|way("more", "less") }} premium than expected.
figures:
  counts: "{{ subject }} are {{ result.ratio|off }} expected ({{ result.actual|fixed(0) }} against {{ result.expected|fixed(0) }}; A/E {{ result.ratio|fixed }})"
  amounts: "{{ subject }} are {{ result.ratio|off }} expected ({{ result.actual|cash }} against {{ result.expected|cash }}; A/E {{ result.ratio|fixed }})"
  averages: "{{ subject }} are {{ result.ratio|off }} expected (in all, {{ result.actual|cash }} against {{ result.expected|cash }}; A/E {{ result.ratio|fixed }})"
sentence:
  untested: The level of {{ nouns.claims }} was not tested, because {{ result.reason|term("whys") }}.
  alarm: "{{ figures }}, outside the accepted {{ limits.ae_green|band }} and beyond chance."
  unproven: "{{ figures }}: outside the accepted {{ limits.ae_green|band }}, but {{ result.p_value|unproven(result.alpha) }}."
  thin: "{{ figures }}, but the data is too thin to be sure of seeing an error of less than {{ result.detectable|percent(0) }}."
  otherwise: "{{ figures }}, within the accepted {{ limits.ae_green|band }}."
lasting:
  period:
    event: "{{ figures }} in the period of “{{ lasting.event }}”, which is left out."
    new_season: "{{ figures }}, in a season that the pack has not seen before."
    out_of_line: "{{ figures }}, where the periods before gave a forecast of {{ lasting.foretold.lower|fixed(2) }} to {{ lasting.foretold.upper|fixed(2) }}."
    season: "{{ figures }} in {{ judged }}, whose season usually {{ lasting.season|way('adds', 'takes off', 1) }} {{ (lasting.season - 1)|abs|percent(0) }}."
    development: >-
      {{ figures }} in {{ judged }}, a gap that may come from the share taken as reported ({{ model.reported_share|percent(0) }}),
      which is itself uncertain.
    partly: "{{ figures }} in {{ judged }}; the part beyond the lasting level is within this book’s random variation."
    luck: "{{ figures }} in {{ judged }}, a swing that this book’s periods can show by chance."
    otherwise: "{{ figures }}."
  level:
    before: Without it, the lasting level
    otherwise: The lasting level
  finding:
    step: "{{ level }} stepped to {{ lasting.ratio|fixed }} in {{ lasting.since }}, outside the accepted {{ limits.ae_green|band }} and beyond chance."
    creep: "{{ level }} has crept to {{ lasting.ratio|fixed }} since {{ lasting.since }}, outside the accepted {{ limits.ae_green|band }} and beyond chance."
    shifted: "{{ level }} stands at {{ lasting.ratio|fixed }}, outside the accepted {{ limits.ae_green|band }} and beyond chance."
    unproven: "{{ level }} stands at {{ lasting.ratio|fixed }}, outside the accepted {{ limits.ae_green|band }}, but a lasting error is not yet proven."
    thin: "{{ level }} stands at {{ lasting.ratio|fixed }}, but the data is too thin to be sure of seeing an error of less than {{ lasting.detectable|percent(0) }}."
    untried: "{{ level }} stands at {{ lasting.ratio|fixed }}, but there is too little since the reference to test it."
    otherwise: "{{ level }} stands at {{ lasting.ratio|fixed }}, within the accepted {{ limits.ae_green|band }}."
  # Where today's level is not the judged period's: `then`, and `today` after what is `given`.
  then:
    step: "{{ level }} stepped to {{ lasting.as_priced|fixed }} in {{ lasting.since }}."
    creep: "{{ level }} has crept to {{ lasting.as_priced|fixed }} since {{ lasting.since }}."
    otherwise: "{{ level }} then stood at {{ lasting.as_priced|fixed }}."
  given:
    trend: Carried on to the period after {{ pack.period }}
    moves: After the change in predictions since
    both: After the change in predictions since, and carried on to the period after {{ pack.period }}
  today:
    shifted: "{{ given }}, it is {{ lasting.ratio|fixed }}: outside the accepted {{ limits.ae_green|band }} and beyond chance."
    unproven: "{{ given }}, it is {{ lasting.ratio|fixed }}: outside the accepted {{ limits.ae_green|band }}, but a lasting error is not yet proven."
    thin: "{{ given }}, it is {{ lasting.ratio|fixed }}, but the data is too thin to be sure of seeing an error of less than {{ lasting.detectable|percent(0) }}."
    untried: "{{ given }}, it is {{ lasting.ratio|fixed }}, but there is too little since the reference to test it."
    otherwise: "{{ given }}, it is {{ lasting.ratio|fixed }}, within the accepted {{ limits.ae_green|band }}."
  trend: >-
    Against a fixed model, the trend is {{ (lasting.trend.value - 1)|styled("swing") }} a year (95% interval {{ (lasting.trend.lower - 1)|styled("swing") }}
    to {{ (lasting.trend.upper - 1)|styled("swing") }}), allowing for the chance that the change was a step.
  trend in predictions: The predictions have a trend of their own, of {{ (lasting.trend_in_predictions - 1)|styled("swing") }} a year, which is taken to go on.
  meaning: >-
    The lasting level is A/E without the season and without each period’s random variation, from all the periods shown.
    Its 95% interval is {{ lasting.lower|fixed }} to {{ lasting.upper|fixed }}.
  season: At this time of year A/E is usually {{ lasting.season|fixed(2) }} times that level.
  foretold:
    held: The periods before {{ judged }} gave a forecast of {{ lasting.foretold.lower|fixed(2) }} to {{ lasting.foretold.upper|fixed(2) }} for it, and that held.
    otherwise: The periods before {{ judged }} gave a forecast of {{ lasting.foretold.lower|fixed(2) }} to {{ lasting.foretold.upper|fixed(2) }} for it, and that missed.
  forecast: With the model as it is, and barring an event, the period after {{ pack.period }} should lie between {{ lasting.forecast.lower|fixed(2) }} and {{ lasting.forecast.upper|fixed(2) }}.
overlay:
  too soon: It is too soon to say what overlay {{ overlay.id }}, recorded on {{ overlay.since|long_date }}, has done to A/E.
  since: >-
    In the {{ count|counted("period") }} since overlay {{ overlay.id }} was recorded, A/E has been {{ ratio|fixed }}, against a lasting level of {{ before|fixed }} before it.
    That shows its effect only if the extract’s predictions include it.
if it lasts: If it lasts, it is worth about {{ cost|yearly }}.
since: ", after a change that began in {{ lasting.since }}"
steps:
  level:
    question: Is the level off?
    lasting: >-
      The lasting level is {{ step.figure|fixed }}, and is beyond half of the accepted range with probability {{ certainty|percent }}.
      The test is a level outside {{ step.threshold|band }}, with a probability of at least {{ (1 - step.alpha)|percent(0) }}.
    held: A/E is {{ result.ratio|fixed }}, while the lasting level is {{ step.figure|fixed }}.
    text: >-
      A/E is {{ step.figure|fixed }} ({{ step.p_value|p_statement }}).
      The test is an A/E outside {{ step.threshold|band }}, with p under {{ step.alpha|styled("setting") }}.
causes:
  level:
    headline: "{{ subject }} are running {{ lasting.ratio|off }} expected {{ extent }}{{ since }}{{ ranking }}."
    trend: &trend >-
      {{ subject }} are {{ lasting.trend.value|way("rising", "falling", 1) }} by about {{ (lasting.trend.value - 1)|abs|percent(0) }} a year,
      and are set to run {{ lasting.ratio|off }} today’s predictions in the next period{{ ranking }}.
    both: *trend
    moves: "{{ subject }} ran {{ lasting.as_priced|off }} expected, and the change in predictions since leaves them {{ lasting.ratio|off }}{{ ranking }}."
    pattern: a shift in level, of the kind that inflation or a legal reform causes
extent: {uneven: overall, otherwise: across the book}
ranking holds: ", but no loss of ranking is shown"
remedy:
  factor: Approve multiplying every prediction by {{ remedy.factor.value|fixed }}.
  slope: >-
    Approve a recalibration that {{ remedy.slope.value|way("widens", "narrows", 1) }} the gaps between risks: raise each {{ prediction }}
    to the power {{ remedy.slope.value|fixed(places) }} and multiply by {{ multiplier|significant(4) }}.
  year ahead: A factor that is to stand for twelve months should be {{ lasting.year_ahead|fixed }}.
  seasonal: Both allow for its season and any trend.
  rate: prediction
  total: prediction, taken as a rate and not as the row’s total,
  after: >-
    The next period’s A/E should then lie between {{ remedy.forecast.lower|fixed(2) }} and {{ remedy.forecast.upper|fixed(2) }},
    against {{ lasting.forecast.lower|fixed(2) }} to {{ lasting.forecast.upper|fixed(2) }} without it.
finding: Holdout claims are {{ result.ratio|off }} expected (A/E {{ result.ratio|fixed }}), beyond chance.
interval:
  alone: The 95% interval for A/E is {{ shown.lower|fixed }} to {{ shown.upper|fixed }}.
  otherwise: The 95% interval for A/E is {{ shown.lower|fixed }} to {{ shown.upper|fixed }}; in {{ pack.reference }} A/E was {{ model.reference_ae.ratio|fixed }}.
dispersion:
  exact: "{{ nouns.Claims }} vary {{ result.dispersion|fixed(2) }} times as much as {{ nouns.poisson }} counts would; the test allows for that, and this exact {{ nouns.poisson }} interval leads to the same conclusion."
  otherwise: "{{ nouns.Claims }} vary {{ result.dispersion|fixed(2) }} times as much as {{ nouns.poisson }} counts would; the test allows for that, and so does the interval."
see:
  both: '{{ "figure trend"|link }} shows every period, and {{ "figure deciles"|link }} shows {{ nouns.low }} and {{ nouns.high }} {{ nouns.risks }} apart.'
  otherwise: '{{ "figure trend"|link }} shows every period.'
deciles title:
  uneven: "The error is uneven: {{ uneven }} of {{ model.deciles|length }} bands of {{ nouns.riskiness }} differ from the overall A/E"
  sloped: Actual {{ nouns.claims }} rise {{ as_judged.decomposition.test.slope.value|way("more", "less", 1) }} steeply than expected from {{ nouns.low }} {{ nouns.risks }} to {{ nouns.high }}
  shifted: Actual {{ nouns.claims }} are {{ result.ratio|off }} expected, with no clear trend from {{ nouns.low }} {{ nouns.risks }} to {{ nouns.high }}
  thin: Within wide margins, actual {{ nouns.claims }} follow expected from {{ nouns.low }} {{ nouns.risks }} to {{ nouns.high }}
  otherwise: Actual {{ nouns.claims }} follow expected from the {{ nouns.lowest }} {{ nouns.risks }} to the {{ nouns.highest }}
reading:
  judged: '{{ period.recommendation|term("verdicts") }}'
  reference: Reference
  immature: Immature
  undeveloped: Not developed
  predecessor: Earlier model
  raw: ", not developed"
  # Why a period called for an investigation, by its cause.
  why:
    one_period: ": a one-period alarm"
    segment: ": one segment"
    pocket: ": one segment"
    standing_error: ": a standing error"
    failed_input: ": a failed input"
    implementation: ": the live price"
    change_not_seen: ": a change not seen"
    no_claims: ": the data"
    implausible: ": the data"
    lost_claims: ": the data"
    otherwise: ": a correction is in doubt"
  otherwise: Not judged
  event: ", without “{{ period.event }}”"
  thin: " (thin)"
  developed: ", {{ period.reported_share|percent(0) }} reported"
  developed amounts: ", {{ period.reported_share|percent(0) }} of ultimate"
one period: A one-period alarm is a test of level, ranking, calibration or segments that failed in that period alone. It calls for a look, and never for a change.
cut: The workbook has the earlier periods too.
immature: Periods that are immature or not developed show raw claims, which are still incomplete. They decide nothing.
large losses:
  note: >-
    The threshold comes from the claims of the reference. {{ large.number.actual|counted("claim")|opening }} passed it, against
    {{ large.number.expected|fixed(1) }} at the reference’s rate ({{ large.p_value|p_statement }} for so many or more).
  steadied: The tests count each at the usual {{ large.usual|cash }}, so that their number matters and their size does not.
  otherwise: Counting each at the usual {{ large.usual|cash }} leads to the same answer.
  rows: ["Attritional: every claim up to the threshold", "Large losses: their cost beyond it", "All claims, as they stand"]
outliers: >-
  {{ count|counted("outlying policy is", "outlying policies are")|opening }} left out of this model’s figures, {{ model.large_loss_adjusted.outliers }} of them in the period judged.
  Each lies far from its prediction, or has an extreme one, and alone would move a test by over half a standard error.
tables:
  deciles: ["By band of prediction, lowest first", Band, Actual|count, Expected|count, A/E|ratio, 95% interval|ratio range]
  trend: ["Each period, judged by the same rule on today’s data",
    Period|word, Actual|count, Expected|count, A/E|ratio, 95% interval|ratio range, As priced|ratio, Gini|ratio, PSI|index, Reads as]
  large losses: ["Attritional cost and large losses, split at {{ large.threshold|cash }} a claim", Part, Actual|money, Expected|money, A/E|ratio]
methods:
  - >-
    {{ "Level."|marked("bold") }} A/E is the sum of actual claims over the sum of expected. Its interval holds every value that the test does not reject;
    for counts that are close to Poisson, it is the exact Poisson one. The test uses the variance of the residuals, with each policy’s rows in a period
    summed first, and never less than the book’s dispersion implies.
  - >-
    {{ "Large losses and outliers."|marked("bold") }} The tests count each large loss at the usual size of one, from a Pareto tail fitted to the reference,
    and leave out up to five outlying policies a period. Where that changes nothing, the figures shown are those of the claims as they stand.
