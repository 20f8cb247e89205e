"""The chance that a quote becomes a sale."""

from reportgen.targets.base import Nouns, Target

TARGET = Target(
    "conversion",
    "count",
    "exposure",
    "bernoulli",
    Nouns("conversion", "sales", "quotes", "quote", "Conversion rate", "mix of quotes", "sale", "lost quotes", "buy"),
    "demand",
)
