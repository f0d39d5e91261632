"""A fixed-point network examined in float64: its iterations, contraction and gradients."""
