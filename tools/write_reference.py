"""Rewrites docs/settings.md and docs/fields.md. A test fails when they are out of date."""

import json
from pathlib import Path

import numpy as np

from orogen.formats.exports.settings import ExportSettings
from orogen.generators.core.fields import MAP, Field
from orogen.generators.core.settings import Spec
from orogen.generators.core.stage import Stage
from orogen.generators.ecology.biomes.settings import CELLS, IN_TABLE, BiomeSettings
from orogen.generators.pipeline.fields import FIELDS
from orogen.generators.pipeline.recipe import ALL_SECTIONS, RULE_LISTS, Recipe
from orogen.generators.pipeline.stages import STAGES
from orogen.generators.schema.biomes import MAP_COLOURS
from orogen.generators.terrain.layers.layer import Layer
from orogen.generators.terrain.layers.stack import KINDS
from orogen.generators.views.land import attribute_name
from orogen.generators.views.legends import OVERLAYS

DOCS = Path(__file__).resolve().parent.parent / "docs"
_INTRODUCTION = """# Settings

Each setting has one name in `--set`, in Python's `settings=` and, under `scene.orogen`, in Blender.
The defaults are those of an empty recipe; a preset changes some of them.
`tools/write_reference.py` writes this page.
"""
_LAYERS = "`layers` is a list. Each [layer](layers.md) has these settings, and those of its `kind`."
_LISTS = {
    "species": "`species` is a list, and these are the settings of [one entry](plants.md).",
    "materials": "`materials` is a list, and these are the settings of [one entry](materials.md).",
}
_EXPORT = """These belong to an [export](exports.md), and to no recipe. In Blender they are under
`scene.orogen_export`, where `whole` starts off. Elsewhere the target is an argument of its own."""
_FIELDS = """# Fields

Every array of a world. `tools/write_reference.py` writes this page.

## Maps

Each is in `world.fields`, in a [world folder](formats.md#world-folder) as `fields/NAME.npy`, and in
the sidebar as an [overlay](rendering.md#overlays). It is indexed `[y, x]`, with row 0 in the south
and column 0 in the west. A map is left out while the stage that creates it is off, as those of a
[playable world](playable.md) usually are. The last columns give its attribute on the terrain in
Blender, and its image in a [maps export](formats.md#maps), which has `height` in several formats.

`drainage`, `flow`, `wear`, `rain`, `hardness`, `deposit` and `moisture` of a base have 11
significant bits, which is three digits, and `temperature` has 14.

To keep a .blend small, the attributes are rounded further. Generate and Export use the maps
themselves.

| Attribute | Is rounded to |
|---|---|
| `rock`, `snow` and `forest` | 1/256 |
| Other plain numbers | 1/64 |
| `normal` | 1/32 in each part, which is within 1.6° |
| `water_level` | 1/64 m downward, or 1/4 m where it lies over 0.9 m below the ground |
| Other lengths | 1/32 m, and then 7 significant bits. Water keeps a depth above 0 |
| `slope` and `temperature` | 1/2° and 1/8 °C |
| `curvature` | At most 1/64 divided by the cell's width |
| The others | 7 significant bits, which is within 0.8% |
"""
_STORED = """## Other arrays

A world folder holds `GROUP.NAME` as `GROUP/NAME.npy`. Those of `play` are Orogen's own: other
programs should read `features.json`.
"""
_TRANSIENT = """## Arrays between stages

For [developers](development.md). These are in no world, and may change in any release. The coarse
grid has 257 samples along its longer side.
"""
_STAGES = """## Stages

For developers, in the order in which they run. `World.timings` adds up their seconds by the part
of the id before any dot.
"""
_IMAGES = {
    "scaled": "16 bits over a span",
    "share": "0 black, 1 white",
    "number": "Its number as grey",
    "rgb": "sRGB",
    "normal": "Normal map",
    "palette": "Map colours",
    "masks": "One for each class",
    "none": "",
}
_BIOMES = "Each cell is a setting `biomes.BIOME_COLUMN`, such as `biomes.desert_cactus`."


def _values(spec: Spec) -> str:
    if spec.kind in ("number", "integer"):
        return f"{spec.low:,.10g} to {spec.high:,.10g} {spec.unit}".strip()
    if spec.kind == "span":
        return f"a least and a most, from {spec.low:,.10g} to {spec.high:,.10g} {spec.unit}".strip()
    words = {"switch": "true, false", "colour": "sRGB hex", "curve": "points from 0 to 1"}
    words |= {"text": "text", "raster": "a [raster](formats.md#recipe)", "lines": "lists of points"}
    if spec.kind == "choices":
        return f"a list of {', '.join(spec.choices)}"
    return ", ".join(spec.choices) or words.get(spec.kind, "a path")


def _condition(key: str | tuple[str, ...], value: object) -> str:
    if isinstance(key, tuple):
        return " or ".join(_condition(each, value) for each in key)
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


def _table(
    rows: list[str], head: str = "Name, In the sidebar, Default, Values, Meaning"
) -> list[str]:
    columns = head.split(", ")
    return [_cells(*columns), "|---" * len(columns) + "|", *rows, ""]


def _cells(*texts: str) -> str:
    return f"| {' | '.join(texts)} |"


def _layers() -> list[str]:
    shared = Layer.specs()
    lines = ["## Layers", "", _LAYERS, ""]
    lines += _table([_row(name, spec, getattr(Layer, name)) for name, spec in shared.items()])
    for word, kind in KINDS.items():
        other = [
            f"`{n}={getattr(kind, n)}`" for n in shared if getattr(kind, n) != getattr(Layer, n)
        ]
        usual = f" It starts with {' and '.join(other)}." if other else ""
        if kind.uses:
            usual = f" Of the settings above, it takes only `{'`, `'.join(kind.uses)}`."
        lines += [f"### {word}", "", f"{kind.__doc__}.{usual}", ""]
        own = {name: spec for name, spec in kind.specs().items() if name not in shared}
        lines += _table([_row(name, spec, getattr(kind, name)) for name, spec in own.items()])
    return lines


def _lists() -> list[str]:
    lines = []
    for name, listed in RULE_LISTS.items():
        made = listed.entry_class
        lines += [f"## {name.title()}", "", _LISTS[name], ""]
        lines += _table([_row(key, spec, getattr(made, key)) for key, spec in made.specs().items()])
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


def settings_page() -> str:
    lines, recipe = [_INTRODUCTION], Recipe()
    for name, section in ALL_SECTIONS.items():
        specs = {
            section.key(field): spec
            for field, spec in section.specs().items()
            if field not in IN_TABLE
        }
        lines += [f"## {name.replace('_', ' ').title() or 'World'}", ""]
        lines += _table([_row(key, spec, recipe[key]) for key, spec in specs.items()])
        lines += _biomes(recipe) if section is BiomeSettings else []
    return "\n".join(lines + _layers() + _lists() + _export())


def _type(field: Field) -> str:
    axes = ", ".join("any" if axis is None else str(axis) for axis in field.shape)
    return np.dtype(field.dtype).name + (f" `[{axes}]`" if field.shape not in (MAP, ()) else "")


def _map_row(field: Field) -> str:
    attribute = "" if field.attribute == "none" else f"`{attribute_name(field.name)}`"
    facts = _type(field), field.unit, field.meaning, attribute, _IMAGES[field.image]
    return _cells(f"`{field.name}`", field.title * (field.name in OVERLAYS), *facts)


def _array_table(fields: list[Field]) -> list[str]:
    # Arrays that differ only in their names, such as one for each species, share a row.
    names: dict[tuple[str, ...], list[str]] = {}
    for field in fields:
        names.setdefault((_type(field), field.unit, field.meaning), []).append(f"`{field.name}`")
    rows = [_cells(", ".join(each), *facts) for facts, each in names.items()]
    return _table(rows, "Name, Type, Unit, Meaning")


def _stage_row(stage: Stage) -> str:
    sections = ", ".join(each.section.section for each in stage.selections)
    names = (stage.updates, [field.name for field in stage.creates])
    return _cells(f"`{stage.id}`", stage.label, sections, *(", ".join(each) for each in names))


def fields_page() -> str:
    maps = [_map_row(field) for field in FIELDS.values() if not field.group]
    grouped = [field for field in FIELDS.values() if field.group]
    lines = [_FIELDS, *_table(maps, "Name, Overlay, Type, Unit, Meaning, Attribute, Image")]
    lines += [_STORED, *_array_table([field for field in grouped if field.is_kept])]
    lines += [_TRANSIENT, *_array_table([field for field in grouped if not field.is_kept])]
    lines += [_STAGES, *_table([*map(_stage_row, STAGES)], "Id, Label, Settings, Updates, Creates")]
    return "\n".join(lines)


PAGES = {DOCS / "settings.md": settings_page, DOCS / "fields.md": fields_page}

if __name__ == "__main__":
    for path, text in PAGES.items():
        path.write_text(text(), encoding="utf-8", newline="\n")
