"""Claims for each year of exposure."""

from reportgen.targets.base import Nouns, Target

TARGET = Target(
    "frequency",
    "count",
    "exposure",
    "poisson",
    Nouns("claim frequency", "claim numbers", "exposure", "year of exposure", "Claims per policy-year"),
)
