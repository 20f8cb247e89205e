"""Rows in; cells and a reconciliation out. The only code that sees a policy row. It is entered by `read`."""
