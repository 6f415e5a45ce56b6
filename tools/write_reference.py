"""Rewrites docs/settings.md from the stages' settings. A test fails when it is out of date."""

import json
from pathlib import Path

from orogen.generators.recipe import ALL_SECTIONS, Recipe
from orogen.generators.settings import Spec

PAGE = Path(__file__).resolve().parent.parent / "docs" / "settings.md"
_INTRODUCTION = """# Settings

Each setting has one name in `--set`, in Python's `settings=` and, under `scene.orogen`, in Blender.
The defaults are those of an empty recipe; a preset changes some of them.
`tools/write_reference.py` writes this page.
"""


def _values(spec: Spec) -> str:
    if spec.kind in ("number", "integer"):
        return f"{spec.low:,.10g} to {spec.high:,.10g} {spec.unit}".strip()
    words = {"switch": "true, false", "colour": "sRGB hex", "curve": "points from 0 to 1"}
    return ", ".join(spec.choices) or words.get(spec.kind, "a path")


def _condition(key: str, value: object) -> str:
    if isinstance(value, bool):
        return f"{'with' if value else 'without'} `{key}`"
    return f"with `{key}={value}`"


def _row(key: str, spec: Spec) -> str:
    default = json.dumps(Recipe()[key], separators=(",", ":")).strip('"').removesuffix(".0")
    conditions = " and ".join(_condition(*each) for each in spec.only_if)
    meaning = f"{spec.help}." + (f" Only {conditions}." if conditions else "")
    return (
        f"| `{key}` | {spec.label} | {default and f'`{default}`'} | {_values(spec)} | {meaning} |"
    )


def reference() -> str:
    lines = [_INTRODUCTION]
    for name, section in ALL_SECTIONS.items():
        lines += [f"## {name.title() or 'World'}", ""]
        lines += ["| Name | In the sidebar | Default | Values | Meaning |", "|---" * 5 + "|"]
        lines += [*(_row(section.key(field), spec) for field, spec in section.specs().items()), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
