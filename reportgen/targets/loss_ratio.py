"""The cost of claims for each unit of earned premium."""

from reportgen.targets.base import Nouns, Target

TARGET = Target(
    "loss_ratio",
    "amount",
    "premium",
    "tweedie",
    Nouns("loss ratio", "claim costs", "premium", "unit of premium", "Loss ratio"),
)
