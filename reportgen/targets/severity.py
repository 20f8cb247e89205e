"""The cost of a claim. The model sees only policies that have claimed, so its mix is one of claims."""

from reportgen.targets.base import Nouns, Target

TARGET = Target(
    "severity",
    "amount",
    "count",
    "gamma",
    Nouns("claim severity", "average claim costs", "claims", "claim", "Average cost", "mix of claims"),
)
