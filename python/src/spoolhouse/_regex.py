"""Rewrites a Python regex in JavaScript's syntax, which is what selectors take."""

import importlib
import re
from typing import Any

from .errors import InvalidInputError

# Only Python's own parser knows what a pattern means to Python. It has no published types.
_parser = importlib.import_module("re._parser")

_ASCII_CLASSES = {"DIGIT": "0-9", "WORD": "0-9A-Za-z_", "SPACE": r"\t-\r "}
_UNICODE_CLASSES = {
    "DIGIT": r"\p{Nd}",
    "WORD": r"\p{L}\p{N}_",
    "SPACE": r"\t-\r\x1c-\x1f\x85\p{Z}",
}
_ANCHORS = {
    "AT_BEGINNING": "^",
    "AT_BEGINNING_STRING": "^",
    "AT_END": r"\n?$",
    "AT_END_STRING": "$",
    "AT_BOUNDARY": r"\b",
    "AT_NON_BOUNDARY": r"\B",
}


class _UnsupportedError(Exception):
    pass


def _letter(code: int) -> str:
    letter = chr(code)
    if letter in r"\^$.*+?()[]{}|/":
        return f"\\{letter}"
    return letter if letter.isprintable() else f"\\u{{{code:x}}}"


def _class(items: list[tuple[Any, Any]], flags: int) -> str:
    """JavaScript cannot put the opposite of several categories inside brackets."""
    categories = _ASCII_CLASSES if flags & re.ASCII else _UNICODE_CLASSES
    is_negated, members, opposites = False, "", []
    for kind, value in items:
        if kind.name == "NEGATE":
            is_negated = True
        elif kind.name == "CATEGORY":
            category = categories[value.name.rpartition("_")[2]]
            if "NOT" in value.name:
                opposites.append(category)
            else:
                members += category
        else:
            ends = value if kind.name == "RANGE" else [value]
            members += "-".join(r"\-" if chr(end) == "-" else _letter(end) for end in ends)
    if is_negated and opposites:
        raise _UnsupportedError(r"\D, \S or \W inside [^…]")
    choices = [f"[{'^' * is_negated}{members}]"] if members else []
    choices += [f"[^{category}]" for category in opposites]
    return choices[0] if len(choices) == 1 else f"(?:{'|'.join(choices)})"


def _term(kind: str, value: Any, flags: int) -> str:
    match kind:
        case "LITERAL":
            return _letter(value)
        case "NOT_LITERAL":
            return f"[^{_letter(value)}]"
        case "ANY":
            return "[^]" if flags & re.DOTALL else r"[^\n]"
        case "IN":
            return _class(value, flags)
        case "AT" if flags & re.MULTILINE and value.name in ("AT_BEGINNING", "AT_END"):
            raise _UnsupportedError("^ or $ with re.MULTILINE")
        case "AT":
            return _ANCHORS[value.name]
        case "BRANCH":
            return f"(?:{'|'.join(_sequence(choice, flags) for choice in value[1])})"
        case "SUBPATTERN":
            _, added, removed, inner = value
            if (added | removed) & re.IGNORECASE:
                raise _UnsupportedError("a change of case sensitivity inside the pattern")
            return _sequence(inner, (flags | added) & ~removed)
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, inner = value
            limit = "" if most is _parser.MAXREPEAT else most
            return f"(?:{_sequence(inner, flags)}){{{least},{limit}}}"
    raise _UnsupportedError("lookaround, a back-reference or an atomic group")


def _sequence(terms: Any, flags: int) -> str:
    return "".join(_term(kind.name, value, flags) for kind, value in terms)


def javascript_regex(pattern: re.Pattern[Any]) -> tuple[str, str]:
    """The source and the flags of a regex that is found in the same texts."""
    try:
        source = _sequence(_parser.parse(pattern.pattern, pattern.flags), pattern.flags)
    except _UnsupportedError as error:
        raise InvalidInputError(
            f"The regex {pattern.pattern!r} cannot be used: it has {error}."
        ) from None
    return source, "iu" if pattern.flags & re.IGNORECASE else "u"
