"""Guards for torch.compile, checked at nearly the cost of reading memory."""

from guardkit._fake_mode import detect_fake_mode
from guardkit.replication import replicate

__all__ = ["detect_fake_mode", "replicate"]
