# A pack gives evidence towards a reference; it never says that a firm complies.
# A spec's look.regulatory_map replaces this file. Print a paragraph number only if it was read in the official text.
- reference: PRA SS1/23
  standing: Model risk principles for banks. Insurers are outside its scope, so this pack follows it by analogy.
  evidence: >-
    Model card and tier (principle 1); sign-off (2); data and limitations (3); tests (4); overlays, restrictions and
    breaches (5).
- reference: FCA Consumer Duty, PRIN 2A.9
  standing: Firms monitor the outcomes that retail customers receive.
  evidence: >-
    Over- and under-predicted segments, shown apart; actions taken. Where the spec names customer groups, each group’s
    experience against its prediction and its premium.
- reference: FCA PROD 4.2
  standing: Where insurers’ duty on the value of their products lies.
  evidence: The same, in part. Where the spec names a tenure, the margin of renewals against new business.
- reference: FRC TAS 100, version 2.0
  standing: General standards for technical actuarial work.
  evidence: Reconciliation, judgements, methods and limitations.
- reference: Solvency II, Article 124
  standing: Covers the validation of internal capital models, not pricing models.
  evidence: Back-tests and stability, by analogy.
- reference: Equality Act 2010, section 19
  standing: Indirect discrimination needs a proportionate justification.
  evidence: >-
    Where the spec names customer groups, why their predictions differ and which factors stand in for them. This is
    never proof of lawfulness.
- reference: US SR 26-2
  standing: Guidance for banks, which replaced SR 11-7 on 17 April 2026.
  evidence: Monitoring, by analogy.
- reference: PRA SS3/17
  standing: >-
    Packs of this kind are often called “SS3/17-style”. The statement itself concerns illiquid unrated assets and
    equity release, and is not a requirement on model risk.
  evidence: Not applicable.
