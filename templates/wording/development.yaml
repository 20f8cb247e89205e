title: Claims still to come
sentence:
  none: Too little is known of any period’s claims to say how many are still to come.
  average: The average cost of {{ p.period }}’s claims so far is about {{ p.share|percent(0) }} of what it will be.
  amounts: About {{ p.share|percent(0) }} of the cost of {{ p.period }}’s claims is known so far.
  otherwise: About {{ p.share|percent(0) }} of {{ p.period }}’s claims have been reported so far.
pace:
  faster delay: Reporting has sped up.
  slower delay: Reporting has slowed.
  faster diagonal: Late claims have come in faster than usual, so either reporting has sped up or a backlog is being cleared.
  slower diagonal: Late claims have come in more slowly than usual, so either reporting has slowed or fewer were left to come.
  steady: There is no proof that reporting has sped up or slowed.
  untested: There is too little history to say whether reporting has sped up or slowed.
lack:
  undated_amounts: >-
    Report dates show when claims became known but not how their cost grew, so only mature periods are judged.
    Dated transactions or a triangle of amounts would let later ones be.
  short_history: >-
    No period is old enough to show how many claims are still to come, so only mature periods are judged.
    A longer history would let later ones be.
sources:
  report_dates: The shares come from the claims’ own loss and report dates, by the chain ladder, with more weight on recent experience.
  transactions: The shares come from the claims’ own dated transactions, by the chain ladder, with more weight on recent experience.
  triangle: The shares come from the triangle supplied, by the chain ladder, with more weight on recent experience.
evidence:
  delay: >-
    Claims of {{ pace.since }} took {{ pace.latest|fixed(1) }} days on average to be reported, against {{ pace.usual|fixed(1) }} for earlier periods
    at the same age ({{ pace.p_value|p_statement }}).
  diagonal: >-
    Earlier periods’ claims grew by {{ pace.latest|fixed(0) }} in the latest step, against a usual {{ pace.usual|fixed(0) }} ({{ pace.p_value|p_statement }}).
widened: A change of pace imitates a change in claims, so the tests allow a wider error.
unjudged: No share is given for {{ periods|listed }}, since a period must be over and have enough claims known.
disagrees: >-
  The triangle does not agree with the extract in {{ count|counted("period") }}: for {{ p.period }} it has {{ p.known|fixed(0) }}, and the extract {{ actual|fixed(0) }}.
  Its pattern is used as that of a like book.
chart title: The share of each period’s claims known at {{ pack.as_at|long_date }}
axes: {y: Share known}
errors: >-
  Mack’s error is that of the period’s final claims. The tests already allow for chance in the claims known, and add the last column.
  Both are standard errors.
tables:
  development: [Development by period, Period, Months since its end|setting, Known so far|count, Share known|percent, Mack’s error|percent, Error in tests|percent]
cautions:
  pace: That can look like a change in claims.
  late: Only {{ judged }} has fallen, and nothing shows it to be fully reported, so late claims could explain the fall.
