"""What each check finds. A figure that cannot be computed is null, and `reason` says why."""

from typing import Literal

from reportgen.estimates import Estimate, Result, Status, Why

FLATTEST_SLOPE = 0.3
"""A recalibration with a lower slope would all but flatten the tariff, or reverse it."""


class Check(Result):
    status: Status
    reason: Why | None = None
    is_alarm: bool = False
    """The evidence is both significant and material."""
    detectable: float | None = None
    """The smallest change that the test would find four times in five."""
    alpha: float | None = None


class Level(Check):
    actual: float | None = None
    expected: float | None = None
    ratio: float | None = None
    lower: float | None = None
    upper: float | None = None
    p_value: float | None = None
    gap: Estimate | None = None
    """Actual less expected, allowing for the book's dispersion and for any development."""
    claims: float | None = None
    dispersion: float | None = None
    is_poisson: bool = True
    """The interval is the exact Poisson one. Otherwise it holds each A/E that the test does not reject at 5%."""


class Cost(Result):
    actual: float
    expected: float


class LargeLosses(Result):
    """The period's cost, split at a threshold that the reference sets."""

    threshold: float
    usual: float
    """What the tests count for each large loss, whatever it cost."""
    attritional: Cost
    """Every claim's cost up to the threshold."""
    excess: Cost
    """The cost beyond it."""
    number: Cost
    p_value: float
    """Of so many large losses or more, were they as frequent as in the reference."""
    is_heavy: bool
    """Their cost beyond the usual would move A/E by more than its green band."""


class Band(Result):
    label: str
    weight: float
    share: float
    actual: float
    expected: float
    actual_rate: Estimate
    expected_rate: float
    ae: Estimate
    reference_ae: float | None = None


class OneWay(Result):
    feature: str
    label: str
    bands: list[Band]
    withheld: int
    """Bands with too few rows to show."""
    ordered: bool


class Curve(Result):
    x: list[float]
    y: list[float]


class StoredGini(Result):
    value: float
    change: Estimate
    p_value: float


class RankingTest(Result):
    reference: Estimate
    change: Estimate
    mix_effect: float
    model_effect: Estimate
    fall_p_value: float
    """One-sided, of the model's part of the change."""
    one_sigma_warning: bool
    stored: StoredGini | None


class Ranking(Check):
    reference: float | None = None
    current: float | None = None
    p_value: float | None = None
    """Two-sided, of the whole change."""
    interval: Estimate | None = None
    test: RankingTest | None = None
    histogram: Curve | None = None
    """The bootstrap of the current Gini: bin edges and shares."""
    lorenz: dict[str, Curve] = {}


class Bin(Result):
    label: str
    reference: float
    current: float
    contribution: float
    status: Status


class Stability(Check):
    value: float | None = None
    bins: list[Bin] = []
    largest: Bin | None = None
    smoothed: bool = False


class FeatureStability(Stability):
    feature: str
    label: str


class PredictionStability(Stability):
    shift: Literal["higher", "lower", "narrower", "wider"] | None = None
    top_share: tuple[float, float] | None = None
    """The share of weight in the reference's riskiest band, then and now."""
    medians: tuple[float, float] | None = None
    distributions: dict[str, Curve] = {}


class Component(Estimate):
    error: float
    p_value: float


class Skill(Result):
    """DSC freed of the level of claims."""

    reference: float
    current: float
    fall_p_value: float


class ReliabilityPoint(Result):
    predicted: float
    observed: Estimate
    isotonic: float
    fitted: float


class Isotonic(Result):
    mcb: float
    dsc: float
    local_mcb: float
    p_value: float
    reliability: list[ReliabilityPoint]


class Calibration(Result):
    mcb: Component
    dsc: Component
    noise_floor: float
    deciding_p_value: float
    move: float
    """√(MCB / ȳ^q): how far recalibration would move a typical prediction."""
    intercept: Estimate
    slope: Estimate
    slope_is_off: bool
    flat_p_value: float | None = None
    """Of a slope of 1, where the slope is so low that applying it would flatten or reverse the order of risks."""
    subsidy: Estimate
    """The share of claims that the slope would move from some risks to others."""
    ae_after: float
    newey_west_lag: int | None
    has_no_skill: bool
    """DSC cannot be told from zero, where the data could have shown it."""
    could_show_skill: bool
    skill: Skill | None


class Decomposition(Check):
    loss: str
    score: float | None = None
    mcb: float | None = None
    dsc: float | None = None
    unc: float | None = None
    test: Calibration | None = None
    isotonic: Isotonic | None = None


class OtherLoss(Result):
    loss: str
    score: float
    mcb: float
    dsc: float
    unc: float
    mcb_p_value: float
    dsc_p_value: float
    quantile: float | None = None


class Segment(Result):
    feature: str
    label: str
    bands: str
    rated: bool
    direction: Literal["under", "over"]
    """Whether the model under- or over-predicts it against the rest of the book."""
    share: float
    ae: Estimate
    rest_ae: float
    relativity: float
    reference_relativity: float
    change: float
    z: float
    p_value: float
    """After Holm's correction."""
    excess: Estimate
    excess_share: float
    reach: float
    """The larger of `excess_share` and the segment's share of weight times its error."""
    is_material: bool
    rest_is_sound: bool
    gini_effect: float


class Segments(Check):
    tests: int = 0
    changed: list[Segment] = []
    standing: list[Segment] = []
    flagged: int | None = None
    """The standing biases, and the changes that pass the threshold."""
    largest_change: float | None = None
    """The most significant change, whether or not it passed."""
    smallest_p_value: float | None = None

    def lead(self) -> Segment | None:
        """Features are correlated, so one drift shows in several. Its source is the one where it shows most clearly."""
        return max((s for s in self.changed if s.is_material), key=lambda s: abs(s.z), default=None)


class Difference(Estimate):
    """Champion less challenger."""

    p_value: float


class LiftBand(Result):
    ratio: float
    share: float
    actual_rate: Estimate
    champion_rate: float
    challenger_rate: float
    champion_ae: float
    challenger_ae: float


class Look(Result):
    """The evidence up to and including one period."""

    period: str
    log10_adopt: float | None
    log10_keep: float | None
    score: Estimate


class Comparison(Result):
    champion_gini: float
    challenger_gini: float
    champion_ae: float
    challenger_ae: float
    score: Difference
    mcb: Difference
    dsc: Difference
    double_lift: list[LiftBand]


class Challenger(Check):
    column: str
    verdict: Literal["adopt", "keep", "undecided"]
    decided_in: str | None = None
    method: Literal["sequential", "score"]
    looks: list[Look] = []
    share_held: float | None = None
    comparison: Comparison | None = None
