"""One file a check: cells and limits in, one typed result out."""
