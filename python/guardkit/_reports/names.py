"""Dynamo's names and code as the user would write them, and free of addresses."""

import functools
import itertools
import re

_WORD = r"([^\W\d]\w*)"
_GENERIC_ATTRIBUTE = "object.__getattribute__("


def _without_enclosing_pair(match: re.Match[str]) -> str:
    """The first and last parentheses of `(a) == (b)` are no pair."""
    depths = itertools.accumulate((each == "(") - (each == ")") for each in match[1])
    return match[1] if min(depths, default=0) >= 0 else match[0]


# In order: each sees the result of those before it.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\bG\['__builtins_dict__\w*'\]", "builtins"),
        (r"\bG\['__import_(\w+)'\]", lambda match: match[1].replace("_dot_", ".")),
        (rf"(?<![\w.])(?:[LG]|builtins)\['{_WORD}'\]", r"\1"),
        (r"^\((.*)\)$", _without_enclosing_pair),
        (r"^vars\((.*)\)(?=\[')", r"\1.__dict__"),
        (r"\bdict\((type\(.*?\)(?:\.__mro__\[\d+\])?\.__dict__)\)", r"\1"),
        (rf"\.__dict__\['{_WORD}'\]", r".\1"),
        (rf"\._(?:modules|parameters|buffers)\['{_WORD}'\]", r".\1"),
        (r"\._(?:modules|parameters)\['(\d+)'\]", r"[\1]"),
        (r"\._modules\[", "["),
        (r"^___from_numpy\((.*?)\)(?=$|\.s)", r"\1"),
        (r"\blist\(dict\.keys\(", "list(("),
        (r"\blist\(\(([^()]*)\)\)", r"list(\1)"),
        (r"___get_torch_function_mode_stack_at\((\d+)\)", r"torch_function_modes[\1]"),
        (r"(___dict_version\(.*\)) == \d+", r"\1 unchanged"),
        (r"(?<![^\W_])___(?=[a-z])", ""),
    ]
]

# No size or index is this large, and the numbers of globals that Dynamo makes depend on the run.
_ADDRESSES = re.compile(r"\b0x[0-9a-f]{6,}|(?<![\d.])\d{14,15}(?![\d.])(?:_c\d+)?")


@functools.lru_cache(maxsize=1 << 14)  # Emptied after each compilation.
def for_user(text: str) -> str:
    if count := text.count(_GENERIC_ATTRIBUTE):
        text = re.sub(r", '(\w+)'\)", r".\1", text.replace(_GENERIC_ATTRIBUTE, ""), count=count)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return _ADDRESSES.sub("<address>", text)


def code_of(part: str) -> str:
    """One of Dynamo's verbose code parts, without its comment."""
    return for_user(part.split("  # ", 1)[0].strip())
