"""The cost of claims for each year of exposure."""

from reportgen.targets.base import Nouns, Target

TARGET = Target(
    "burning_cost",
    "amount",
    "exposure",
    "tweedie",
    Nouns("burning cost", "claim costs", "exposure", "year of exposure", "Cost per policy-year"),
)
