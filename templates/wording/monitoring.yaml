# Page one of a monitoring pack, where no check's own wording serves. These are stored with the results.
headline:
  no_claims: "{{ judged }} shows no {{ nouns.claims }} where many were expected, which points to the data and not the model."
  implausible: "{{ nouns.subject|sentence }} in {{ judged }} are {{ as_judged.ae.ratio|significant(2) }} times those expected, which points to the data before the model."
  one_period: "{{ what }}. One period alone may be an event, a season not yet seen or the start of a shift."
  thin: No fault is proven, but there is too little data to confirm that the model is sound.
  unranked: No fault is proven in the level of {{ nouns.claims }}, but the model’s ranking of {{ nouns.risks }} could not be confirmed.
  untried_mix: The {{ nouns.mix }} has shifted, and it is too soon to see how well the model predicts it.
  mix: The {{ nouns.mix }} has shifted, but no test of the model calls for a change.
  amber: No test calls for a change, though the scorecard is amber for {{ rows|listed }}.
  large_losses: No test calls for a change, though large losses were far from their usual cost.
  watched: No test calls for a change, though some figures bear watching.
  otherwise: The model is performing as expected.
alone:
  level: "{{ nouns.subject|sentence }} in {{ judged }} are out of line with the periods before"
  otherwise: The model fitted {{ judged }} worse than it did the reference
pooled: This rests on {{ result.window }}.
held: It rests on one period alone, so it calls for a look and not for a change.
ask:
  no_claims: Have the model owner check the {{ nouns.claims }} data and bring the pack back. Make no change to {{ nouns.prices }} meanwhile.
  implausible: Have the model owner check the extract and its units and bring the pack back. Make no change to {{ nouns.prices }} meanwhile.
  one_period: >-
    Make no change to {{ nouns.prices }}. Have the model owner find out what happened in {{ judged }}, and name it as an event if it was one.
    The next period will show whether it lasts.
  investigate: Give the investigation an owner and a date.
  wait: Keep the model in use without change, noting that it is unconfirmed. About {{ wait|counted("more period") }} of data should settle it.
  level_wait: Keep the model in use without change, noting that it is unconfirmed. About {{ wait|counted("more period") }} of data should settle the level, though not the ranking.
  thin: Keep the model in use without change, noting that it is unconfirmed, and review it again with more data.
  mix: Note the report, and keep the model in use without change, with the {{ nouns.mix }} on the watch list.
  otherwise: Note the report, and keep the model in use without change.
escalation:
  level: "Escalate this beyond the committee: the lasting level has been outside {{ limits.ae_escalate|band }} in both {{ escalation.periods|listed }}."
  persistence: "Escalate this beyond the committee: the model has called for action in {{ escalation.periods|length }} periods running."
cautions:
  large losses: >-
    Large losses cost {{ large.excess.actual|cash }} beyond their threshold of {{ large.threshold|cash }} each, against a usual {{ large.excess.expected|cash }}.
    No price change is asked for on account of their size.
  earlier outliers: Earlier periods are taken without their outlying policies and unusual losses.
  whole:
    same: With every {{ nouns.claim }} and policy as it stands, A/E is {{ model.ae.ratio|fixed }}.
    otherwise: >-
      With every {{ nouns.claim }} and policy as it stands, A/E is {{ model.ae.ratio|fixed }} and the answer would be
      {{ model.large_loss_adjusted.whole_verdict|quoted }}, but that rests on a few policies.
  outliers: Have the outlying policies checked.
  immature: Claims for {{ pack.period }} are not yet mature, so claims are judged on {{ judged }} and the mix on {{ pack.period }}.
  thin: The {{ tests|length|way("tests", "test", 1) }} of {{ tests|listed }} had too little data.
  events: Named events ({{ events|listed }}) are shown, but their periods are left out of the reference, the lasting level and the pooled tests.
  odd periods:
    text: "The reference is taken without {{ periods }}, when {{ where }}. If an event explains that, name it."
    segment: one segment ({{ odd.segment|shortened(80) }}) was {{ odd.change|abs|percent(0) }} {{ odd.change|way("higher", "lower") }} against the rest than in its other periods
    otherwise: A/E was {{ odd.change|abs|percent(0) }} {{ odd.change|way("higher", "lower") }} than in its other periods
  developed: Claims for {{ judged }} are taken to be {{ model.reported_share|percent(0) }} reported, and expected claims are scaled to match.
  developed amounts: The cost of claims for {{ judged }} is taken to be {{ model.reported_share|percent(0) }} of ultimate, and the expected cost is scaled to match.
  developed average: The average cost of a claim for {{ judged }} is taken to be {{ model.reported_share|percent(0) }} of ultimate, and the expected cost is scaled to match.
  unproven: The {{ tests|length|way("tests", "test", 1) }} of {{ tests|listed }} had too little data or could not be run.
  segment: The change is clearest in one segment ({{ lead|segment }}), which has {{ lead.change|way("risen", "fallen") }} {{ lead.change|abs|percent(0) }} against the rest.
not tested: Not tested, because {{ reason|term("whys") }}.
why not:
  no_period: Without {{ nouns.mature_claims }} there is no evidence either way.
  no_claims: With no {{ nouns.claims }} at all, the data must be checked before the model is judged.
  implausible: With {{ nouns.claims }} so far from expected, the data must be checked before the model is judged.
  implementation: The live price must be made the approved model’s before the model is judged on it.
  change_not_seen: What was changed, and when, must be known before the model is judged.
  failed_input: The input must be restored before the model is judged on its predictions.
  one_period: One period alone is never a reason to change the model.
  outranked:
    RECALIBRATE: Its test is met by the last period alone, while the error to be corrected has lasted.
    REFIT: Its test is met too, but it would not mend the ranking, and a refit covers it.
    INVESTIGATE: Its test is met too, but what is to be investigated could change the remedy, and a change to the whole book could {{ nouns.misprice }} part of it.
  NO_ACTION: {otherwise: At least one test is both significant and large enough to matter.}
  REFIT:
    explained: One segment accounts for the fall in ranking.
    untested: No loss of ranking is proven, though the test of it was weak or could not be run.
    otherwise: Ranking has not fallen by a margin that is both significant and material (change {{ as_judged.gini.test.model_effect.value|styled("change") }} after mix).
  INVESTIGATE:
    explained: A segment has moved, but the level of the whole book is off as well.
    untested: Segments were not tested, because {{ model.segments.reason|term("whys") }}.
    otherwise: No segment has changed against the rest by a margin that is both significant and material.
  RECALIBRATE:
    explained: The lasting level ({{ level.ratio|fixed }}) is not shown to be out, and the gaps between {{ nouns.risks }} alone call for no change.
    untested: The level was not tested, because {{ as_judged.ae.reason|term("whys") }}.
    otherwise: Neither the lasting level ({{ level.ratio|fixed }}) nor the calibration is off by a margin that is both significant and material.
