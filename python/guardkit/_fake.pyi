def detect(
    allocations: tuple[tuple[tuple[bytes, int, bytes], ...], ...],
    context_mode: int | None,
    stack: tuple[int | None, ...],
    leaves: tuple[tuple[int | None, ...], ...],
    /,
) -> int | None:
    """Return the number of the detected mode, or raise AssertionError if two modes differ.

    A mode's number is its index in `allocations`, which holds the frames that made each, as file,
    line and function. `stack` is outermost first. A leaf is its own mode, and then those of the
    tensors that it wraps. None stands for what is not fake.
    """
