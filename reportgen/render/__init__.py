"""Results in; charts, HTML, PDF and the workbook out. Computes no statistic."""
