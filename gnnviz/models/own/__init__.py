"""A user's own PyTorch module, made to look like one of our models."""
