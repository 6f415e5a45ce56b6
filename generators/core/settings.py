"""Declares a setting once. Panels, flags, recipes and the reference all derive from this."""

import json
import math
import re
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cache, partial
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, NoReturn, Self, cast

import numpy as np

from .errors import OrogenError, unknown_name_error
from .packing import unpack

Kind = Literal[
    "number",
    "integer",
    "span",
    "switch",
    "choice",
    "choices",
    "colour",
    "curve",
    "file",
    "folder",
    "text",
    "raster",
    "lines",
]
PATH_KINDS: tuple[Kind, ...] = ("file", "folder")
# The least and the most of something.
Span = tuple[float, float]
Curve = tuple[tuple[float, float], ...]
Lines = tuple[Curve, ...]

_SWITCH_WORDS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


@dataclass(frozen=True)
class Spec:
    """What a setting means and which values it takes."""

    kind: Kind
    label: str
    help: str
    unit: str = ""
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()
    # Pairs of another setting and the value that it needs for this one to have an effect. True and
    # False also mean that a file is set or not, and a tuple means any of its values or
    # of its settings.
    only_if: tuple[tuple[str | tuple[str, ...], object], ...] = ()
    # Whether it is a horizontal length, as opposed to a height.
    across: bool = False
    # Whether Blender reads it from an object in the scene, so that the sidebar does not show it.
    captured: bool = False

    def matters(self, value_of: Callable[[str], Any]) -> bool:
        """Tell whether the other settings meet `only_if`."""

        def holds(other: str | tuple[str, ...], wanted: object) -> bool:
            if isinstance(other, tuple):
                return any(holds(each, wanted) for each in other)
            value = value_of(other)
            return value in wanted if isinstance(wanted, tuple) else wanted in (value, bool(value))

        return all(holds(*each) for each in self.only_if)

    def clean(self, name: str, value: Any) -> Any:
        """Validate a value, which may be text, and return its canonical form."""
        match self.kind:
            case "number" | "integer":
                return self._clean_number(name, value)
            case "span":
                return self._clean_span(name, value)
            case "switch":
                if (state := _SWITCH_WORDS.get(str(value).strip().lower())) is None:
                    raise OrogenError(f"{name} must be true or false, not {value!r}.")
                return state
            case "choice":
                return self._clean_word(name, value)
            case "choices":
                return self._clean_words(name, value)
            case "colour":
                if not (digits := re.fullmatch(r"#?([0-9a-f]{6})", str(value).strip().lower())):
                    raise OrogenError(f"{name} must be a colour such as #4a7a3c, not {value!r}.")
                return f"#{digits[1]}"
            case "curve":
                return _clean_curve(name, value)
            case "file" | "folder":
                value = str(value) if isinstance(value, Path) else value
                if not isinstance(value, str) or "\0" in value:
                    raise OrogenError(f"{name} must be the path of a {self.kind}, not {value!r}.")
                return value
            case "text" | "raster":
                return self._clean_text(name, value)
            case "lines":
                return _clean_lines(name, value)

    def _clean_word(self, name: str, value: Any) -> str:
        if (word := str(value).strip().lower()) not in self.choices:
            raise unknown_name_error(name, value, self.choices)
        return word

    def _clean_words(self, name: str, value: Any) -> tuple[str, ...]:
        words = re.findall(r"\w+", value) if isinstance(value, str) else value
        if not isinstance(words, list | tuple | set):
            raise OrogenError(
                f'{name} must be a list such as ["{self.choices[0]}"], not {value!r}.'
            )
        chosen = {self._clean_word(name, each) for each in words}
        return tuple(each for each in self.choices if each in chosen)

    def _clean_span(self, name: str, value: Any) -> Span:
        try:
            low, high = json.loads(value) if isinstance(value, str) else value
        except (TypeError, ValueError, RecursionError):
            example = f"[{max(self.low, 0):g}, {self.high / 2:g}]"
            raise OrogenError(
                f"{name} must be a least and a most, such as {example}, not {value!r:.60}."
            ) from None
        # None leaves that end open.
        low = self._clean_number(name, self.low if low is None else low)
        high = self._clean_number(name, self.high if high is None else high)
        if low > high:
            raise OrogenError(f"{name} must give the least first: [{high:g}, {low:g}].")
        return low, high

    def _clean_text(self, name: str, value: Any) -> str:
        # Blender can store neither NUL nor lone surrogates.
        if not isinstance(value, str) or re.search("[\0\ud800-\udfff]", value):
            raise OrogenError(f"{name} must be text, not {value!r:.60}.")
        try:
            if self.kind == "raster" and value:
                unpack(value)
        except OrogenError as error:
            raise OrogenError(f"Cannot read {name}. {error}") from None
        return value

    def _clean_number(self, name: str, value: Any) -> float:
        found = _to_float(value)
        if not math.isfinite(found):
            raise OrogenError(f"{name} must be a finite number, not {value!r}.")
        if self.kind == "integer" and not found.is_integer():
            raise OrogenError(f"{name} must be a whole number, not {value!r}.")
        found = int(found) if self.kind == "integer" else _as_float32(found)
        if not self.low <= found <= self.high:
            span = f"{self.low:.10g} and {self.high:.10g} {self.unit}".strip()
            raise OrogenError(f"{name} must be between {span}, not {value}.")
        return found


def _to_float(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real | str):
        return math.nan
    try:
        return float(value)
    except (ValueError, OverflowError):
        return math.nan


def _as_float32(value: float) -> float:
    """Round as Blender's properties do, so that the sidebar and a flag make the same world."""
    with np.errstate(over="ignore"):
        return float(str(np.float32(value)))


def _points(pairs: Any) -> Curve:
    return tuple((_as_float32(_to_float(x)), _as_float32(_to_float(y))) for x, y in pairs)


def _clean_curve(name: str, value: Any) -> Curve:
    try:
        pairs = json.loads(value) if isinstance(value, str) else value
        points = sorted(_points(pairs))
    except (TypeError, ValueError, RecursionError):
        points = []
    if len(points) < 2 or not all(0 <= number <= 1 for point in points for number in point):
        raise OrogenError(
            f"{name} must be two or more points between 0 and 1, such as"
            f" [[0,0],[0.5,0.2],[1,1]], not {value!r}."
        )
    for (x, _), (next_x, _) in pairwise(points):
        if x == next_x:
            raise OrogenError(f"{name} has two points at x = {x}. Move or remove one.")
    return tuple(points)


def _clean_lines(name: str, value: Any) -> Lines:
    try:
        lines = json.loads(value) if isinstance(value, str) else value
        # One line needs no list around it.
        lines = [lines] if len(lines) and isinstance(lines[0][0], Real | str) else lines
        found = tuple(map(_points, lines))
        if all(len(line) > 1 and (np.abs(line) <= 1e7).all() for line in found):
            return found
    except (TypeError, ValueError, LookupError, RecursionError):
        pass
    raise OrogenError(
        f"{name} must be two or more points in metres, such as [[-900,0],[0,200],[800,0]], or a"
        f" list of such lines, not {value!r:.60}."
    )


def setting(kind: Kind, default: Any, label: str, help: str, **details: Any) -> Any:
    """Declare a field of a `Settings` dataclass. `details` are further fields of `Spec`."""
    return field(default=default, metadata={"spec": Spec(kind, label, help, **details)})


def number(default: float, low: float, high: float, label: str, help: str, **details: Any) -> Any:
    """Declare a float from `low` to `high`, inclusive. `label` and `help` appear in the sidebar."""
    return setting("number", default, label, help, low=low, high=high, **details)


def metres(default: float, low: float, high: float, label: str, help: str, **details: Any) -> Any:
    return number(default, low, high, label, help, unit="m", **details)


def degrees(default: float, low: float, high: float, label: str, help: str, **details: Any) -> Any:
    return number(default, low, high, label, help, unit="°", **details)


def span(low: float, high: float, label: str, help: str, **details: Any) -> Any:
    """Declare a pair of floats, the least and the most. By default they are `low` and `high`."""
    return setting("span", (float(low), float(high)), label, help, low=low, high=high, **details)


def colour(default: str, label: str, help: str) -> Any:
    return setting("colour", default, label, help)


def integer(default: int, low: int, high: int, label: str, help: str, **details: Any) -> Any:
    return setting("integer", default, label, help, low=low, high=high, **details)


def choice(choices: tuple[str, ...], label: str, help: str, **details: Any) -> Any:
    """Declare a choice between words, of which the first is the default."""
    return setting("choice", choices[0], label, help, choices=choices, **details)


@cache
def _specs_of(section: type) -> dict[str, Spec]:
    return {each.name: each.metadata["spec"] for each in fields(section)}


@dataclass(frozen=True)
class Settings:
    """One section of a recipe. An instance always holds valid, canonical values."""

    section: ClassVar[str] = ""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.clean(self.key(name), getattr(self, name)))

    def with_value(self, name: str, value: Any) -> Self:
        """Return a copy with one other value. Unlike `replace`, it checks only that one."""
        result = copy(self)
        object.__setattr__(result, name, self.specs()[name].clean(self.key(name), value))
        return result

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """Return the `Spec` of each setting, by field name."""
        return _specs_of(cast(type, cls))

    @classmethod
    def key(cls, name: str) -> str:
        """Return the name by which users know a field, such as `shape.octaves`."""
        return f"{cls.section}.{name}" if cls.section else name

    @classmethod
    def only(cls, *names: str) -> "Selection":
        """Select some of the section's settings for a stage, which then cannot read the others."""
        return cls.without(*cls.specs().keys() - cls._known(names))

    @classmethod
    def without(cls, *names: str) -> "Selection":
        """Select all of the section's settings but these."""
        return Selection(cls, _restriction(cls, cls._known(names)))

    @classmethod
    def _known(cls, names: tuple[str, ...]) -> set[str]:
        if strange := set(names) - cls.specs().keys():
            raise ValueError(f"{cls.__name__} has no setting {', '.join(sorted(strange))}.")
        return set(names)


class Selection(NamedTuple):
    """The part of a section that a stage receives. Its `repr` goes into the stage's cache key."""

    section: type[Settings]
    # From the section's settings to the stage's argument.
    pick: Callable[[Any], object] = lambda settings: settings


def _restriction(section: type[Settings], hidden: set[str]) -> Callable[[Settings], Settings]:
    """Return a function that copies settings into a subclass whose `hidden` ones raise if read."""

    def refuse(name: str, settings: Settings) -> NoReturn:
        raise LookupError(f"The stage reads {section.key(name)}, which its `settings` leave out.")

    members: dict[str, Any] = {name: property(partial(refuse, name)) for name in hidden}
    members["__repr__"] = lambda settings: f"{section.__name__}({vars(settings)})"
    restricted = type(section.__name__, (section,), members)
    visible = [name for name in section.specs() if name not in hidden]

    def restrict(settings: Settings) -> Settings:
        result: Settings = object.__new__(restricted)
        vars(result).update({name: getattr(settings, name) for name in visible})
        return result

    return restrict
