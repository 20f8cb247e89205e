"""A document in; HTML, PDF, Word, the workbook and notebooks out. They decide nothing."""
