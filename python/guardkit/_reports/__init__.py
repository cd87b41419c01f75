"""Explains the misses of torch.compile, and keeps the account of a run."""
