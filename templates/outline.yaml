# The sections of each kind of pack, in their default order. Each has a template of its name in sections/.
# One whose template renders nothing is left out.
kinds:
  monitoring:
    [scorecard, history, data, level, segments, ranking, decomposition, mix, challenger, signoff,
     factors, methods, thresholds, limitations, glossary, regulation]
  validation:
    [findings, scope, scorecard, history, data, fit, level, ranking, decomposition, relativities, interactions, mix,
     challenger, signoff, factors, methods, thresholds, limitations, glossary, regulation]
  committee: [decisions, signoff, models]
sections:
  summary: {title: Summary, per_model: true}
  scorecard: {title: Scorecard, per_model: true}
  history: {title: Since the last meeting, per_model: true}
  findings: {title: Findings and opinion, per_model: true}
  scope: {title: Scope and model card, per_model: true}
  data: {title: Data reconciliation}
  fit: {title: Training against holdout, per_model: true}
  level: {title: Level of claims, per_model: true}
  segments: {title: Segments, per_model: true}
  ranking: {title: Ranking of risks, per_model: true}
  decomposition: {title: Calibration and score decomposition, per_model: true}
  relativities: {title: Factors and relativities, per_model: true}
  interactions: {title: Interactions, per_model: true}
  mix: {title: Mix of business, per_model: true}
  challenger: {title: Challenger, per_model: true}
  decisions: {title: Decisions asked for}
  models: {title: Each model’s first page}
  signoff: {title: Sign-off}
  factors: {title: Every factor, per_model: true, appendix: true}
  methods: {title: Methods, appendix: true}
  thresholds: {title: Thresholds, appendix: true}
  limitations: {title: Limitations, appendix: true}
  glossary: {title: Glossary, appendix: true}
  regulation: {title: Regulatory map, appendix: true}
