"""Does the model do as well on the holdout as on the rows that it was fitted to?"""

from reportgen.checks.case import Case
from reportgen.checks.one_way import by_prediction
from reportgen.results.checks import Ranking
from reportgen.results.validation import Fit, SampleFit


def check_fit(case: Case, ranking: Ranking) -> Fit:
    train = _sample_fit(Case(case.reference, case.reference))
    return Fit(train=train, holdout=_sample_fit(case), is_overfitted=ranking.is_alarm)


def _sample_fit(case: Case) -> SampleFit:
    side, parts = case.current, case.current.parts
    rates = [band.actual_rate.value for band in by_prediction(case)]
    return SampleFit(
        claims=side.sample.claims,
        gini=None if side.lack else side.gini,
        deviance=parts and parts.score,
        explained=1 - parts.score / parts.unc if parts and parts.unc > 0 else None,
        ae=side.sample.actual / side.sample.expected if side.sample.weight else None,
        lift=rates[-1] / rates[0] if rates and rates[0] > 0 else None,
        decile_rates=rates,
    )
