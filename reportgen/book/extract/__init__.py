"""Files and frames as users have them in; batches of typed, named columns out."""
