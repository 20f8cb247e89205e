"""Gives a model's measures the scales that the survey shows to be safe, and makes their products."""

from dataclasses import replace

from reportgen.book.screen.measures import log_rate
from reportgen.book.sums import POLICIES, Formula, Measure, PolicyProduct, product_of, scale_for
from reportgen.book.survey.sizes import Sizes

_LARGEST_LOG = 32
"""No ln m is further from zero than this."""
Measures = dict[str, Measure]


class ScaledMeasures:
    """Each measure is made once, so that the tables which share it work it out once for a batch."""

    def __init__(self, sizes: Sizes, most_rows_of_a_policy: int) -> None:
        self.sizes, self.most_rows_of_a_policy = sizes, most_rows_of_a_policy
        self._scaled: dict[Measure, Measure] = {}
        self._products: dict[tuple[Measure, Measure], Measure] = {}

    def __getitem__(self, name: str) -> Measure:
        """Return one of the measures that were surveyed."""
        surveyed = self.sizes.measures[name]
        return self._scaled.setdefault(surveyed, replace(surveyed, scale=self.scale(name)))

    def scale(self, name: str, times: float = 1.0) -> float:
        """Return the scale for a figure that is at most so many `times` a surveyed one, on every row."""
        return scale_for(self.sizes[name].total * times)

    def product_scale(self, first: str, second: str) -> float:
        """Return the scale for the product of two surveyed figures, even if each is summed by policy first."""
        return self.scale(second, self.sizes[first].greatest * self.most_rows_of_a_policy)

    def product(self, first: str, second: str) -> Measure:
        """Return the product of two surveyed measures, by policy."""
        factors = self[first], self[second]
        return self._products.setdefault(factors, PolicyProduct.of(*factors, self.product_scale(first, second)))

    def basic(self, weight: str = "weight", actual: str = "actual", expected: str = "expected") -> Measures:
        """Return the measures of `Cells`. Other figures can take the place of the model's own."""
        return {"rows": POLICIES, "weight": self[weight], "actual": self[actual], "expected": self[expected]}

    def of_rates(self, expected: str = "expected") -> Measures:
        """Return the measures of `MomentCells`, in which every row has about the same prediction."""
        products = {"ww": ("weight", "weight"), "aw": ("actual", "weight"), "aa": ("actual", "actual")}
        return self.basic(expected=expected) | {name: self.product(*pair) for name, pair in products.items()}

    def of_bands(
        self, weight: str = "weight", actual: str = "actual", expected: str = "expected", spread: str = "spread"
    ) -> Measures:
        """Return the measures of `BandCells`, in which predictions differ from row to row."""
        products = {"ee": (expected, expected), "ae": (actual, expected), "aa": (actual, actual)}
        others = {"spread": self[spread], "challenger_expected": self[expected]}
        return (
            self.basic(weight, actual, expected)
            | {name: self.product(*pair) for name, pair in products.items()}
            | others
        )

    def log_moments(self, by: str, where: Formula | None = None) -> Measures:
        """Return the sums of ln m and of its square, weighted by `weight` or by `expected`."""
        weight = self[by].value
        assert weight
        weighted_log = product_of(weight, log_rate)
        return {
            "log": Measure(weighted_log, where, self.scale(by, _LARGEST_LOG)),
            "log_square": Measure(product_of(weighted_log, log_rate), where, self.scale(by, _LARGEST_LOG**2)),
        }
