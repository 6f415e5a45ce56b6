"""Rewrites docs/settings.md from the stages' settings. A test fails when it is out of date."""

import json
from pathlib import Path

from orogen.formats.exports.settings import ExportSettings
from orogen.generators.core.settings import Spec
from orogen.generators.ecology.biomes.settings import CELLS, IN_TABLE, BiomeSettings
from orogen.generators.pipeline.recipe import ALL_SECTIONS, Recipe
from orogen.generators.schema.biomes import MAP_COLOURS
from orogen.generators.terrain.layers.layer import Layer
from orogen.generators.terrain.layers.stack import KINDS

PAGE = Path(__file__).resolve().parent.parent / "docs" / "settings.md"
_INTRODUCTION = """# Settings

Each setting has one name in `--set`, in Python's `settings=` and, under `scene.orogen`, in Blender.
The defaults are those of an empty recipe; a preset changes some of them.
`tools/write_reference.py` writes this page.
"""
_LAYERS = "`layers` is a list. Each [layer](layers.md) has these settings, and those of its `kind`."
_EXPORT = """These belong to an [export](exports.md), and to no recipe. In Blender they are under
`scene.orogen_export`, where `whole` starts off. Elsewhere the target is an argument of its own."""
_BIOMES = "Each cell is a setting `biomes.BIOME_COLUMN`, such as `biomes.desert_cactus`."


def _values(spec: Spec) -> str:
    if spec.kind in ("number", "integer"):
        return f"{spec.low:,.10g} to {spec.high:,.10g} {spec.unit}".strip()
    words = {"switch": "true, false", "colour": "sRGB hex", "curve": "points from 0 to 1"}
    words |= {"text": "text", "raster": "a [raster](formats.md#recipe)", "lines": "lists of points"}
    return ", ".join(spec.choices) or words.get(spec.kind, "a path")


def _condition(key: str, value: object) -> str:
    if isinstance(value, bool):
        return f"{'with' if value else 'without'} `{key}`"
    values = value if isinstance(value, tuple) else (value,)
    return "with " + " or ".join(f"`{key}={each}`" for each in values)


def _shown(value: object) -> str:
    return json.dumps(value, separators=(",", ":")).strip('"').removesuffix(".0")


def _row(key: str, spec: Spec, value: object) -> str:
    default = _shown(value)
    conditions = " and ".join(_condition(*each) for each in spec.only_if)
    meaning = f"{spec.help}." + (f" Only {conditions}." if conditions else "")
    return (
        f"| `{key}` | {spec.label} | {default and f'`{default}`'} | {_values(spec)} | {meaning} |"
    )


def _table(rows: list[str]) -> list[str]:
    head = ["| Name | In the sidebar | Default | Values | Meaning |", "|---" * 5 + "|"]
    return [*head, *rows, ""]


def _layers() -> list[str]:
    shared = Layer.specs()
    lines = ["## Layers", "", _LAYERS, ""]
    lines += _table([_row(name, spec, getattr(Layer, name)) for name, spec in shared.items()])
    for word, kind in KINDS.items():
        other = [
            f"`{n}={getattr(kind, n)}`" for n in shared if getattr(kind, n) != getattr(Layer, n)
        ]
        usual = f" It starts with {' and '.join(other)}." if other else ""
        lines += [f"### {word}", "", f"{kind.__doc__}.{usual}", ""]
        own = {name: spec for name, spec in kind.specs().items() if name not in shared}
        lines += _table([_row(name, spec, getattr(kind, name)) for name, spec in own.items()])
    return lines


def _biomes(recipe: Recipe) -> list[str]:
    columns = next(iter(CELLS.values()))
    lines = ["### The table of biomes", "", _BIOMES, ""]
    lines += _table([_row(name, BiomeSettings.specs()[key], "") for name, key in columns.items()])
    lines += ["| " + " | ".join(["Biome", "Number", "Map colour", *columns]) + " |"]
    lines += ["|---" * (3 + len(columns)) + "|"]
    for biome, cells in CELLS.items():
        values = (_shown(recipe[f"biomes.{cells[n]}"]) if n in cells else "" for n in columns)
        lines += [
            f"| `{biome.key}` | {biome.value} | {MAP_COLOURS[biome]} | {' | '.join(values)} |"
        ]
    return [*lines, ""]


def _export() -> list[str]:
    specs = ExportSettings.specs()
    rows = [
        _row(ExportSettings.key(name), specs[name], getattr(ExportSettings, name)) for name in specs
    ]
    return ["## Export", "", _EXPORT, "", *_table(rows)]


def reference() -> str:
    lines, recipe = [_INTRODUCTION], Recipe()
    for name, section in ALL_SECTIONS.items():
        specs = {
            section.key(field): spec
            for field, spec in section.specs().items()
            if field not in IN_TABLE
        }
        lines += [f"## {name.title() or 'World'}", ""]
        lines += _table([_row(key, spec, recipe[key]) for key, spec in specs.items()])
        lines += _biomes(recipe) if section is BiomeSettings else []
    return "\n".join(lines + _layers() + _export())


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
