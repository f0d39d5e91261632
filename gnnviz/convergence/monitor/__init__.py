"""A check of convergence that is cheap enough for every epoch of a training run."""
