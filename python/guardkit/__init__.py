"""Guards for torch.compile, checked at nearly the cost of reading memory."""
