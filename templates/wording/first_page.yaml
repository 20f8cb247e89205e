kicker: {monitoring: Model monitoring report, validation: Model validation report}
subtitle: "{{ name }} · {{ nouns.title }}"
version: · version {{ s.version }}
facts:
  period: {monitoring: [Period, "{{ s.period|sentence }}"], validation: [Judged on, "{{ s.period|sentence }}"]}
  judged: [Claims judged on, "{{ s.assessed_period }}"]
  reference: [Compared with, "{{ s.reference|sentence }}"]
  as at: [Valuation date, "{{ s.as_at|long_date }}"]
  owner: [Owner, "{{ s.owner|shortened(40) }}"]
  tier: [Risk tier, "{{ s.tier }}"]
  at stake: [At stake, "{{ s.at_stake.value|abs|cash }}"]
  previous: ["Last reported, {{ s.previous.period }}", '{{ s.previous.recommendation|term("verdicts") }} {{ s.previous.status|marked("status") }}']
  decided: [Committee decided, '{{ s.previous.decision|term("verdicts") }}']
label:
  monitoring: {otherwise: Recommendation}
  validation: {given: Validator’s opinion, otherwise: Proposed opinion}
answer: {escalated: '{{ s.verdict|term("verdicts") }}, and escalate', otherwise: '{{ s.verdict|term("verdicts") }}'}
why: Why
ask: Decision asked of the committee
proposal: "The model’s owner proposes {{ s.proposal.action|quoted }}: {{ s.proposal.reason|shortened(300) }}"
overdue:
  several: >-
    {{ s.overdue|length|counted("action")|opening }} are overdue, the oldest being: {{ first.text.rstrip(".")|shortened(140) }}
    ({{ first.owner }}, due {{ first.first_due|long_date }}).
  otherwise: 'One action is overdue: {{ first.text.rstrip(".")|shortened(140) }} ({{ first.owner }}, due {{ first.first_due|long_date }}).'
  count: '{{ (s.overdue|length|counted("action is", "actions are")|opening ~ " overdue.")|marked("bold") }}'
focus title: "{{ s.focus.label|shortened(30) }}: the model is out in one part"
deciles title:
  several: A/E is {{ s.deciles[0].ae.value|fixed(2) }} for the lowest risks and {{ s.deciles[-1].ae.value|fixed(2) }} for the highest
  otherwise: Actual claims beside the model’s one band of prediction
terms: >-
  {{ "A/E"|marked("bold") }} is actual claims divided by those that the model expected; 1 is exact.
  {{ "Gini"|marked("bold") }} measures how well it sorts high risks from low; 0 is no better than chance, and its change is shown net of mix.
  {{ "Calibration"|marked("bold") }} is roughly how far a typical prediction would move if corrected to fit the claims.
  {{ "PSI"|marked("bold") }} and {{ "CSI"|marked("bold") }} measure shifts in the kind of business written; 0 is none.
more terms:
  monitoring: >-
    A {{ "segment"|marked("bold") }} is a group of policies, such as an age band.
    The overall status is red for a refit or an escalation, and amber for any other action.
    To {{ "recalibrate"|marked("bold") }} is to rescale the predictions; to {{ "refit"|marked("bold") }} is to build the model again.
  validation: >-
    The {{ "holdout"|marked("bold") }} is data that the model was not fitted on; an {{ "overfitted"|marked("bold") }} model does worse there, having learnt noise.
tables:
  summary: [At a glance, Test, Result|ratio, Accepted|word, Status|status]
# A page that several models share.
models: '{{ pack.models|length|counted("model") }}'
total: >-
  Claims are costing about {{ pack.total_gap|yearly }} {{ pack.total_gap.value|way("more", "less") }} than expected.
  This comes from {{ pack.total_gap_models|listed }}{{ pack.total_gap_models|length|way("", " alone", 1) }}, so that nothing is counted twice.
each alone: Each correction below applies to its own model’s predictions alone.
judged on: · judged on the claims of {{ s.assessed_period }}
proposed: (proposed)
asked: '{{ "Asked of the committee:"|marked("bold") }} {{ s.rationale.ask }}'
challenger: Note that its challenger, {{ rival.column }}, predicts better.
last:
  decided: '{{ "Last reported:"|marked("bold") }} {{ s.previous.recommendation|term("verdicts")|lower }}; the committee decided {{ s.previous.decision|term("verdicts")|lower }}.'
  otherwise: '{{ "Last reported:"|marked("bold") }} {{ s.previous.recommendation|term("verdicts")|lower }}.'
controls: '{{ "red"|marked("status") }} The extract does not agree with its control totals. Resolve this before acting.'
