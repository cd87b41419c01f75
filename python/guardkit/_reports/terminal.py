"""Text for a terminal."""


def printable(line: str) -> str:
    """With an escape for each character that a terminal would obey rather than show."""
    if line.isprintable():
        return line
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"
