"""Follows the compilations of torch.compile, and explains their misses in the journal."""
