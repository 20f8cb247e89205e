"""Rows in; cells and a reconciliation out. The only code that sees a policy row."""

from reportgen.book.cells.baseline import Baseline
from reportgen.book.cells.summing import Book, ModelBook
from reportgen.book.extract.rating_tables import read_rating_table
from reportgen.book.prepare.sources import CLAIMS, POLICIES
from reportgen.book.read import read_book
from reportgen.book.timeline import HOLDOUT, TRAIN

__all__ = ["CLAIMS", "HOLDOUT", "POLICIES", "TRAIN", "Baseline", "Book", "ModelBook", "read_book", "read_rating_table"]
