"""Years, quarters and months, and the spec's choice of them."""

import calendar
import re
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from reportgen.spec.base import FilePath, Keyword, Name, Section

Grain = Literal["year", "quarter", "month"]
MONTHS_IN: dict[Grain, int] = {"year": 12, "quarter": 3, "month": 1}
MAX_PERIODS = 240

MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:19|20|21)\d\d)"
_GAP = r"[ ./_-]*"
_NAMED_MONTH = rf"(?P<name>{'|'.join(MONTH_NAMES)})[a-z]*"
_SPELLINGS: tuple[tuple[Grain, str], ...] = (
    ("year", rf"{_YEAR}(?:[.,]0+)?"),
    ("quarter", rf"{_YEAR}{_GAP}q(?:tr)? ?(?P<part>[1-4])"),
    ("quarter", rf"q(?:tr)? ?(?P<part>[1-4]){_GAP}{_YEAR}"),
    ("quarter", rf"(?P<part>[1-4])q{_GAP}{_YEAR}"),
    ("month", rf"{_YEAR}(?P<part>0[1-9]|1[0-2])(?:[.,]0+)?"),
    ("month", rf"{_YEAR}[ /_m-](?P<part>0?[1-9]|1[0-2])"),
    ("month", rf"(?P<part>0?[1-9]|1[0-2])[ ./-]{_YEAR}"),
    ("month", rf"{_NAMED_MONTH}{_GAP}{_YEAR}"),
    ("month", rf"{_YEAR}{_GAP}{_NAMED_MONTH}"),
    ("month", rf"{_NAMED_MONTH}[ -]?(?P<year>\d\d)"),
)


def full_year(year: int) -> int:
    """Two-digit years run from 1969 to 2068, as in POSIX."""
    return year if year >= 100 else year + (1900 if year >= 69 else 2000)


@dataclass(frozen=True)
class Period:
    """A calendar period. `index` counts periods of its grain from the start of year 0."""

    grain: Grain
    index: int

    @classmethod
    def parse(cls, label: str) -> "Period | None":
        text = label.strip().lower()
        for grain, spelling in _SPELLINGS:
            if match := re.fullmatch(spelling, text):
                found = match.groupdict()
                part = MONTH_NAMES.index(found["name"]) + 1 if "name" in found else int(found.get("part", 1))
                return cls(grain, full_year(int(found["year"])) * 12 // MONTHS_IN[grain] + part - 1)
        return None

    @classmethod
    def of(cls, label: str) -> "Period":
        if period := cls.parse(label):
            return period
        raise ValueError(f"'{label}' is not a period. Write a year (2024), a quarter (2024Q1) or a month (2024-03)")

    @property
    def months(self) -> range:
        size = MONTHS_IN[self.grain]
        return range(self.index * size, (self.index + 1) * size)

    @property
    def first_day(self) -> date:
        year, month = divmod(self.months[0], 12)
        return date(year, month + 1, 1)

    @property
    def last_day(self) -> date:
        year, month = divmod(self.months[-1], 12)
        return date(year, month + 1, calendar.monthrange(year, month + 1)[1])

    def indices(self, grain: Grain) -> range:
        """The periods of another grain that this one touches."""
        return range(self.months[0] // MONTHS_IN[grain], self.months[-1] // MONTHS_IN[grain] + 1)

    def age_in_months(self, as_at: date) -> float:
        """Months from the period's last day to `as_at`; a whole number at each month's end."""
        part = as_at.day / calendar.monthrange(as_at.year, as_at.month)[1]
        return as_at.year * 12 + as_at.month - 1 + part - self.months.stop

    def __str__(self) -> str:
        year, month = divmod(self.months[0], 12)
        return {"year": f"{year}", "quarter": f"{year}Q{month // 3 + 1}", "month": f"{year}-{month + 1:02}"}[self.grain]


PeriodLabel = Annotated[str, AfterValidator(lambda label: str(Period.of(label)))]


class Span(Section):
    """A run of periods, both ends included."""

    first: PeriodLabel = Field(alias="from")
    """The first period."""
    last: PeriodLabel = Field(alias="to")
    """The last period."""

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if Period.of(self.first).first_day > Period.of(self.last).last_day:
            raise ValueError(f"'from' ({self.first}) comes after 'to' ({self.last}). Swap them")
        return self

    def indices(self, grain: Grain) -> range:
        return range(Period.of(self.first).indices(grain).start, Period.of(self.last).indices(grain).stop)


def _as_span(value: Any) -> Any:
    if isinstance(value, dict | Span):
        return value
    label = str(Period.of(str(value)))
    return {"from": label, "to": label}


PeriodOrSpan = Annotated[Span, BeforeValidator(_as_span, json_schema_input_type=Span | str)]


class Periods(Section):
    """Which periods are compared."""

    reference: PeriodOrSpan | None = None
    """The period, or `{from, to}`, that the current one is compared with."""
    baseline: FilePath | None = None
    """A validation's `baseline.json`, in place of `reference`."""
    current: PeriodLabel
    """The period reported on. Later rows are ignored, and counted."""
    every: Keyword[Grain] | None = None
    """The length of a period. By default, that of `current`."""
    maturity_months: int = Field(12, ge=0, le=240)
    """A period is mature this many months after its last day."""

    @property
    def grain(self) -> Grain:
        return Period.of(self.current).grain

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.every not in (None, self.grain):
            raise ValueError(f"'every' says {self.every}, but current ({self.current}) is a {self.grain}")
        if (self.reference is None) == (self.baseline is None):
            raise ValueError("give either 'reference' or 'baseline'")
        if self.reference is None:
            return self
        for label in (self.reference.first, self.reference.last):
            if MONTHS_IN[Period.of(label).grain] < MONTHS_IN[self.grain]:
                raise ValueError(f"the reference ({label}) is shorter than a {self.grain}, which current is")
        reference, current = self.reference.indices(self.grain), Period.of(self.current).index
        if reference[-1] >= current:
            raise ValueError(
                f"current ({self.current}) must come after the reference, which ends in {self.reference.last}"
            )
        if current - reference[0] >= MAX_PERIODS:
            raise ValueError(f"a pack spans at most {MAX_PERIODS} periods. Use a later reference or longer periods")
        return self


class Samples(Section):
    """The two samples of a validation: values of the `sample` column or, without one, periods."""

    train: Span | Name
    """What the model was fitted on: a value, a period or `{from, to}`."""
    holdout: Span | Name
    """What it is judged on: a value, a period or `{from, to}`."""
    maturity_months: int = Field(12, ge=0, le=240)
    """Holdout periods must have ended this many months before `as_at`."""

    def spans(self) -> tuple[Span, Span]:
        return Span.model_validate(_as_span(self.train)), Span.model_validate(_as_span(self.holdout))

    @property
    def grain(self) -> Grain:
        grains = (Period.of(label).grain for span in self.spans() for label in (span.first, span.last))
        return min(grains, key=MONTHS_IN.__getitem__)
