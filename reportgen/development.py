"""How a model's claims come to be known, as results.json gives it."""

from typing import Literal

from reportgen.estimates import Result

Source = Literal["typed", "report_dates", "transactions", "triangle"]


class DevelopedPeriod(Result):
    """How much of one period's claims is known."""

    period: str
    months: float
    """From its last day to the valuation date."""
    known: float | None
    """Its claims so far, in the claims file or the triangle. Null where that lacks them."""
    share: float | None
    """Null where too little is known for the period to be judged."""
    mack_error: float | None
    """Of its ultimate claims, as a share of them."""
    error: float | None
    """The relative error that the tests add to its expected claims."""


class Pace(Result):
    """The latest period against those before it."""

    measure: Literal["delay", "diagonal"]
    """The mean days from loss to report at a like age, or what the latest diagonal added."""
    latest: float
    usual: float
    p_value: float
    change: Literal["faster", "slower"] | None
    since: str | None = None
    """The period whose delay `latest` is: the first of those that differ most from the rest."""


class Pattern(Result):
    """With no `periods`, either the factors were typed or `lack` says why nothing could be estimated."""

    source: Source
    periods: tuple[DevelopedPeriod, ...] = ()
    pace: Pace | None = None
    lack: Literal["undated_amounts", "short_history"] | None = None
