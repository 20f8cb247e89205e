"""Tables of sums. Each is declared once by its keys and measures, and one kernel fills them all.

Sums of floats depend on the order of the rows in their last bits, so the kernel sums whole numbers. Neither the order
of the file nor the way that it is shared among threads or Spark tasks can then change a figure.

>>> import numpy as np
>>> table = SumTable(
...     keys=[Key("period_index", size=2)],
...     measures={"exposure": Measure("exposure"), "part_years": Measure(where=lambda rows: rows["exposure"] < 1)},
... )
>>> sums = Sums(table)
>>> sums.add(Rows({"period_index": np.array([0, 1, 1]), "exposure": np.array([1.0, 0.5, 0.25])}))
>>> sums.cell(1)
{'exposure': 0.75, 'part_years': 2}
"""

from reportgen.book.sums.declarations import POLICIES, Key, Measure, PolicyProduct, SumTable, scale_for
from reportgen.book.sums.kernel import Sums, every_table
from reportgen.book.sums.rows import Array, Columns, Formula, Rows, in_polars, no_rows, product_of

__all__ = [
    "POLICIES",
    "Array",
    "Columns",
    "Formula",
    "Key",
    "Measure",
    "PolicyProduct",
    "Rows",
    "SumTable",
    "Sums",
    "every_table",
    "in_polars",
    "no_rows",
    "product_of",
    "scale_for",
]
