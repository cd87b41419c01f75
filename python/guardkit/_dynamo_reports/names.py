"""Dynamo's names and code as the user would write them, and free of addresses."""

import functools
import itertools
import re

_WORD = r"([^\W\d]\w*)"
_GENERIC_ATTRIBUTE = "object.__getattribute__("

# The user's own numbers can look like this too, so it counts only where Dynamo writes an id().
_ID = r"\d{14,15}"
_BARE_ID = re.compile(rf"(?<![\w.\[]){_ID}(?![\w.\]])")
_ADDRESS = "<address>"

# A string that is more than a name or an index is the user's text, and is set aside meanwhile.
_STRING = re.compile(rf"""'(?:{_WORD}|(\d{{1,9}}))'|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_SET_ASIDE = re.compile(r"\0(\d+)\0")


def _without_enclosing_pair(match: re.Match[str]) -> str:
    """The first and last parentheses of `(a) == (b)` are no pair."""
    depths = itertools.accumulate((each == "(") - (each == ")") for each in match[1])
    return match[1] if min(depths, default=0) >= 0 else match[0]


# In order: each sees the result of those before it.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\bG\['__builtins_dict__\w*'\]", "builtins"),
        (rf"\bG\['__import_(\w+?)(?:_{_ID}_c\d+)?'\]", lambda m: m[1].replace("_dot_", ".")),
        (rf"(?<![\w.])(?:[LG]|builtins)\['{_WORD}'\]", r"\1"),
        (r"^\((.*)\)$", _without_enclosing_pair),
        (r"^vars\((.*)\)(?=\[')", r"\1.__dict__"),
        (r"\bdict\((type\(.*?\)(?:\.__mro__\[\d+\])?\.__dict__)\)", r"\1"),
        (rf"\.__dict__\['{_WORD}'\]", r".\1"),
        (rf"\._(?:modules|parameters|buffers)\['{_WORD}'\]", r".\1"),
        (r"\._(?:modules|parameters)\['(\d+)'\]", r"[\1]"),
        (r"\._modules\[", "["),
        (r"^___from_numpy\((.*?)\)(?=$|\.s)", r"\1"),
        (r"\bdict\.values\(([^()]*)\)", r"\1.values()"),
        (r"\blist\(dict\.keys\(", "list(("),
        (r"\blist\(\(([^()]*)\)\)", r"list(\1)"),
        (r"___get_torch_function_mode_stack_at\((\d+)\)", r"torch_function_modes[\1]"),
        (r"(___dict_version\(.*\)) == \d+", r"\1 unchanged"),
        (rf"(?<=_){_ID}_c\d+", _ADDRESS),
        (rf"(?<![\w.'])(__\w+_){_ID}\b", rf"\1{_ADDRESS}"),
        (r"(?<![\w'.])(_*)___(?=[a-z])", r"\1"),
        (r"\b0x[0-9a-f]{6,}", _ADDRESS),
        (r"check_\w+\(.*| ids == .*", lambda match: _BARE_ID.sub(_ADDRESS, match[0])),
    ]
]

_PLAIN_WORDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"check_type_id\((.*?), <address>\)(?:, type=<class '(.*?)'>)?", r"type(\1) unchanged"),
        (r"check_obj_id\((.*?), <address>\)(?:, type=.*)?", r"\1 is the same object"),
        (r"dispatch key set mismatch\..*", "differs in its kind, or in autocast or inference mode"),
        (r"tensor '(?:L\['(\w+)'\](.*?))'(?= )", r"tensor '\1\2'"),
        (r" ids == .*", " unchanged"),
        (r"(?: at |_)<address>(?:_c[\d/]+)?", ""),
        (r"<address>", "the same object"),
    ]
]


@functools.lru_cache(maxsize=1 << 14)  # Emptied after each compilation.
def for_user(text: str) -> str:
    strings: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match.lastindex:
            return match[0]
        strings.append(match[0])
        return f"\0{len(strings) - 1}\0"

    text = _STRING.sub(set_aside, text)
    if count := text.count(_GENERIC_ATTRIBUTE):
        text = re.sub(r", '(\w+)'\)", r".\1", text.replace(_GENERIC_ATTRIBUTE, ""), count=count)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    return _SET_ASIDE.sub(lambda match: strings[int(match[1])], text) if strings else text


def code_of(part: str) -> str:
    """One of Dynamo's verbose code parts, without its comment."""
    return for_user(part.split("  # ", 1)[0].strip())


def without_internals(code: str) -> str:
    """For a cause: a condition of Dynamo's, with plain words where it has ids and dispatch keys."""
    for pattern, replacement in _PLAIN_WORDS:
        code = pattern.sub(replacement, code)
    return code
