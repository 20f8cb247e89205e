"""What a model can predict."""

from dataclasses import dataclass
from typing import Literal

LossName = Literal["squared", "poisson", "gamma", "tweedie", "pinball"]
_POWERS = {"squared": 0.0, "poisson": 1.0, "gamma": 2.0}


@dataclass(frozen=True)
class Nouns:
    """What a pack calls things for one target."""

    title: str
    subject: str
    """Plural, as in "claim numbers are above expected"."""
    weight: str
    one_weight: str
    """As in "a rate for each year of exposure"."""
    unit: str
    """Of a rate, for an axis."""
    mix: str = "mix of business"


@dataclass(frozen=True)
class Target:
    """A prediction is a rate of `actual` for each unit of `weight`.

    The loss is a Tweedie deviance of power p. That fixes the variance, φ·w·m^p, and the link, which is the logarithm.
    """

    name: str
    actual: Literal["count", "amount"]
    weight: Literal["exposure", "count", "premium"]
    loss: LossName
    nouns: Nouns

    @property
    def is_money(self) -> bool:
        """Whether the actual is an amount, and so has large losses and needs no pricing."""
        return self.actual == "amount"

    @property
    def is_per_claim(self) -> bool:
        """Whether only rows with claims are judged."""
        return self.weight == "count"

    def unit(self, currency: str | None) -> str:
        """Of a rate, with its currency."""
        return f"{self.nouns.unit} ({currency})" if currency and self.is_money else self.nouns.unit


def power_of(loss: LossName, tweedie_power: float) -> float:
    """The power p of any loss but pinball."""
    return _POWERS.get(loss, tweedie_power)
