"""Guards for torch.compile, checked at nearly the cost of reading memory."""

from guardkit._fake_mode import detect_fake_mode

__all__ = ["detect_fake_mode"]
