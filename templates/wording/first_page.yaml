kicker: {monitoring: Model monitoring report, validation: Model validation report}
subtitle: "{{ name }} · {{ nouns.title }}"
target: "{{ nouns.title|sentence }}"
glance at one: "At a glance: {{ summary.name|shortened(40) }}"
version: · version {{ summary.version }}
facts:
  period: {monitoring: [Period, "{{ summary.period|sentence }}"], validation: [Judged on, "{{ summary.period|sentence }}"]}
  judged: ["{{ nouns.Claims }} judged on", "{{ summary.assessed_period }}"]
  reference: [Compared with, "{{ summary.reference|sentence }}"]
  as at: [Valuation date, "{{ summary.as_at|long_date }}"]
  owner: [Owner, "{{ summary.owner|shortened(40) }}"]
  tier: [Risk tier, "{{ summary.tier }}"]
  at stake: [At stake, "{{ summary.at_stake.value|abs|cash }}"]
  loss ratio: [Loss ratio, "{{ now.ratio.value|percent(0) }}"]
  previous: ["Last reported, {{ summary.previous.period }}", '{{ summary.previous.recommendation|term("verdicts") }} {{ summary.previous.status|marked("status") }}']
  decided: [Committee decided, '{{ summary.previous.decision|term("verdicts") }}']
label:
  monitoring: {otherwise: Recommendation}
  validation: {given: Validator’s opinion, otherwise: Proposed opinion}
answer: {escalated: '{{ summary.verdict|term("verdicts") }}, and escalate', otherwise: '{{ summary.verdict|term("verdicts") }}'}
why: Why
ask: Decision asked of the committee
matter: '{{ "Also for the committee’s judgement:"|marked("bold") }} {{ text }}'
more matters: See also the first page of {{ names|listed(4) }}.
proposal: "The model’s owner proposes {{ summary.proposal.action|quoted }}: {{ summary.proposal.reason|shortened(300) }}"
overdue:
  several: >-
    {{ summary.overdue|length|counted("action")|opening }} are overdue, the oldest being: {{ first.text.rstrip(".")|shortened(140) }}
    ({{ first.owner }}, due {{ first.first_due|long_date }}).
  otherwise: 'One action is overdue: {{ first.text.rstrip(".")|shortened(140) }} ({{ first.owner }}, due {{ first.first_due|long_date }}).'
  count: '{{ (summary.overdue|length|counted("action is", "actions are")|opening ~ " overdue.")|marked("bold") }}'
still open:
  several: >-
    {{ count|counted("action")|opening }} on earlier findings are still open, the first due being: {{ first.text.rstrip(".")|shortened(140) }}
    ({{ first.owner }}, due {{ first.due|long_date }}).
  otherwise: >-
    The finding of {{ first.period }} ({{ first.recommendation|quoted }}) has an action still open: {{ first.text.rstrip(".")|shortened(140) }}
    ({{ first.owner }}, due {{ first.due|long_date }}).
focus title: "{{ summary.focus.label|shortened(30) }}: the model is out in one part"
deciles title:
  several: A/E is {{ summary.deciles[0].ae.value|fixed(2) }} for the lowest risks and {{ summary.deciles[-1].ae.value|fixed(2) }} for the highest
  otherwise: Actual {{ nouns.claims }} beside the model’s one band of prediction
terms: >-
  {{ "A/E"|marked("bold") }} is actual claims divided by those that the model expected; 1 is exact.
  {{ "Gini"|marked("bold") }} measures how well it sorts high risks from low; 0 is no better than chance, and its change is shown net of mix.
  {{ "Calibration"|marked("bold") }} is roughly how far a typical prediction would move if corrected to fit the claims.
  {{ "PSI"|marked("bold") }} and {{ "CSI"|marked("bold") }} measure shifts in the kind of business written; 0 is none.
more terms:
  monitoring: >-
    The {{ "lasting level"|marked("bold") }} leaves out the season and random variation, so it differs from any one period’s figure.
    A {{ "segment"|marked("bold") }} is a group of policies, such as an age band.
    The overall status is red for a refit or an escalation, and amber for any other action.
    To {{ "recalibrate"|marked("bold") }} is to rescale the predictions; to {{ "refit"|marked("bold") }} is to build the model again.
  validation: >-
    The {{ "holdout"|marked("bold") }} is data that the model was not fitted on; an {{ "overfitted"|marked("bold") }} model does worse there, having learnt noise.
tables:
  summary: [At a glance, Test, Result|ratio, Accepted|word, Status|status]
  all models:
    monitoring: [All models, Model, Peril, Judged on|word, Level|ratio, Change in Gini|change, Gap a year|gain, Recommendation|marked]
    validation: [All models, Model, Peril, Judged on|word, A/E|ratio, Change in Gini|change, Gap|gain, Opinion|marked]
  decisions: ["Decisions asked of the committee, the most pressing first", Model, Why, At stake|money, Decision asked]
# A page that several models share.
models: '{{ pack.models|length|counted("model") }}'
needs:
  some:
    monitoring: Of {{ pack.models|length }} models, {{ asking|counted("needs", "need") }} a decision.
    validation: Of {{ pack.models|length }} models, {{ asking|counted("falls", "fall") }} short of outright approval.
  otherwise: {monitoring: No model needs a decision., validation: No model falls short of approval.}
total: '{{ nouns.Claims }} are costing about {{ pack.total_gap|yearly }} {{ pack.total_gap.value|way("more", "less") }} than expected.'
total of perils: 'The {{ nouns.claims }} that have a model are costing about {{ pack.total_gap|yearly }} {{ pack.total_gap.value|way("more", "less") }} than expected.'
total unproven: Not all of that is proven.
total wholly unproven: No part of that is proven.
wider loss ratio: The loss ratio takes in every peril, so its excess is not the gap below.
mispriced: '{{ "red"|marked("status") }} The live price is not the approved model’s for {{ names|listed }}. A refit would not mend this.'
all perils: All
in all: In all
not added: "({{ gap.value|money(pack.currency, signed=True) }})"
gap note:
  apart: The gap is actual less expected cost. One in brackets overlaps another model’s and is left out, so that nothing is counted twice. Each rests on its own model’s expectation, so they need not add up.
  added: The gap is actual less expected cost. No {{ nouns.claim }}’s cost is counted twice.
  otherwise: The gap is actual less expected cost, where that is known. Models may share {{ nouns.claims }}, so do not add the gaps.
other perils: The total leaves out the perils that have no model.
unpriced: It has nothing for {{ names|listed(3) }}, whose gap has no price.
unproven gaps: No gap in level is proven for {{ names|listed(3) }}.
thin: (too little data)
at stake note: "At stake: the size, over or under, of the finding behind the recommendation. These overlap, and must not be added."
chance: >-
  Each model has up to a {{ limits.false_alarm_budget|setting }} chance of a false alarm, so among {{ pack.models|length }} sound models
  chance alone would give up to {{ by_chance|significant(2) }} alarms a pack, on average.
point:
  all: '{{ "All models."|marked("bold") }} {{ point }}'
  otherwise: '{{ (names|listed(4) ~ ".")|marked("bold") }} {{ point }}'
more points: '{{ count|counted("more point is", "more points are")|opening }} on the models’ own pages.'
no ledger: No ledger was found for {{ names|listed(4) }}. Unless this is a first pack, earlier decisions and open actions are missing here.
each alone: Each correction applies to its own model’s predictions alone.
judged on: · judged on the {{ nouns.claims }} of {{ summary.assessed_period }}
proposed: (proposed)
asked: '{{ "Asked of the committee:"|marked("bold") }} {{ summary.rationale.ask }}'
challenger: Note that its challenger, {{ challenger.column }}, predicts better, and should be considered for adoption.
last:
  decided: '{{ "Last reported:"|marked("bold") }} {{ summary.previous.recommendation|term("verdicts")|lower }}; the committee decided {{ summary.previous.decision|term("verdicts")|lower }}.'
  otherwise: '{{ "Last reported:"|marked("bold") }} {{ summary.previous.recommendation|term("verdicts")|lower }}.'
controls: '{{ "red"|marked("status") }} The extract does not agree with its control totals. Resolve this before acting.'
