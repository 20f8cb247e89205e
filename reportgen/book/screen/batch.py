"""A screened batch: all that the later passes need of its usable rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.book.prepare.preparer import Preparer
from reportgen.book.screen.accounts import account_ids
from reportgen.book.screen.features import FeatureValues
from reportgen.book.screen.model_rows import model_rows
from reportgen.book.screen.premium_rows import premium_plans, premium_rows
from reportgen.book.screen.usable_rows import UsableRows, screen
from reportgen.book.sums import Array, Columns


@dataclass(frozen=True)
class Batch:
    """It holds no id, but for a hash of each account's."""

    book: Columns
    """Each usable row's `period_index` and, where they apply, its `policy` number, `account`, `time` and `month`."""
    features: Sequence[FeatureValues]
    groups: Mapping[str, FeatureValues]
    """The columns under `fairness`, by alias."""
    models: Sequence[Columns]
    """Each model's rows, as `model_rows` gives them."""
    premiums: Sequence[Columns]
    """The rows of each scope that has a loss ratio, as `premium_rows` gives them."""

    @classmethod
    def of(cls, usable: UsableRows, models: Sequence[Columns]) -> "Batch":
        """Return the batch of these usable rows, given each model's among them."""
        rows, plan = usable.frame, usable.plan
        period_indexes = rows["period_index"].to_numpy().astype(np.uint8)
        book = {"period_index": period_indexes, "policy": usable.policy_numbers, "account": account_ids(usable)}
        if "time" in rows:
            book["time"] = rows["time"].cast(pl.Float64).to_numpy()
        if plan.timeline.is_sampled and "month" in rows:
            # A back-test's holdout is also shown by period.
            book["month"] = rows["month"].fill_null(0).to_numpy()
        return cls(
            {name: values for name, values in book.items() if values is not None},
            [FeatureValues.of(rows[alias]) for alias in plan.features],
            {alias: FeatureValues.of(rows[alias]) for alias in plan.groups},
            models,
            [premium_rows(usable.within(scoped)) for scoped in premium_plans(plan)],
        )

    def with_book_columns(self, rows: Columns, more: Mapping[str, Array] = {}) -> Columns:
        """Return a model's rows or a scope's with the book's columns, and with `more` columns of all usable rows."""
        of_book, rows = {**self.book, **more}, dict(rows)
        if (row_indexes := rows.pop("row_index", None)) is not None:
            of_book = {name: values.take(row_indexes) for name, values in of_book.items()}
        return of_book | rows


def screened_again(prepare: Preparer, decoded: Iterator[pl.DataFrame]) -> Iterator[Batch]:
    """Yield the batches of decoded rows, where those of the first pass were not kept, as on Spark."""
    plan = prepare.plan
    for prepared in map(prepare, decoded):
        if prepared.rows.height:
            usable, _ = screen(prepared.rows, plan)
            yield Batch.of(usable, [model_rows(usable, index)[0] for index in range(len(plan.spec.models))])
