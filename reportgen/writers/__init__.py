"""A document in; HTML, PDF, the workbook and notebooks out. They decide nothing."""
