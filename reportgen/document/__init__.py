"""Results in; a document out: a first page and numbered sections, made of blocks. It computes no statistic."""
