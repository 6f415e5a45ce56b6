"""Writes binary FBX in metres with Y up, with the same records as Blender's exporter."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...generators.algorithms.mesh.render_mesh import RenderMesh
from ...generators.core.srgb import to_srgb
from .axes import euler_degrees, y_up
from .fbx_records import CREATION_TIME, FILE_ID, VERSION, Record, array, number, text, write_records
from .items import Item, Material, MeshFormat, PlacedModel, instance_transforms

_ROOT, _FIRST_KEY = 0, 1_000_000
_AXES = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0}


def _fields(**values: Any) -> list[Record]:
    return [Record(name, value) for name, value in values.items()]


def _properties(*rows: tuple[Any, ...]) -> Record:
    return Record("Properties70", children=[Record("P", *row) for row in rows])


def _transform(kind: str, *parts: Any) -> tuple[Any, ...]:
    return (f"Lcl {kind}", f"Lcl {kind}", "", "A", *(number("D", each) for each in parts))


def _layer_element(kind: str, slot: int, name: str, mapping: str, **arrays: Any) -> Record:
    fields = _fields(
        Version=101,
        Name=name,
        MappingInformationType=mapping,
        ReferenceInformationType="IndexToDirect",
        **arrays,
    )
    return Record(f"LayerElement{kind}", slot, children=fields)


def _layer(slot: int, kinds: list[str]) -> Record:
    elements = (_fields(Type=f"LayerElement{kind}", TypedIndex=slot) for kind in kinds)
    listed = [Record("LayerElement", children=each) for each in elements]
    return Record("Layer", slot, children=[Record("Version", 100), *listed])


def _geometry(mesh: RenderMesh) -> list[Record]:
    places, polygons = mesh.vertices, mesh.faces.astype(np.int32)
    if len(places) == polygons.size:
        # FBX has a normal and a colour for each corner, so facets can share their vertices.
        places, joined = np.unique(places, axis=0, return_inverse=True)
        polygons = joined.ravel()[polygons]
    # FBX marks a polygon's last corner by inverting the bits of its index.
    polygons[:, -1] ^= -1
    corners, each = array(mesh.faces), "ByPolygonVertex"
    uv_sets = [
        _layer_element("UV", slot, f"UV{slot}", each, UV=array(uv), UVIndex=corners)
        for slot, uv in enumerate(mesh.uvs)
    ]
    return [
        _properties(),
        *_fields(GeometryVersion=124, Vertices=array(places), PolygonVertexIndex=array(polygons)),
        _layer_element("Normal", 0, "", each, Normals=array(mesh.normals), NormalsIndex=corners),
        _layer_element("Color", 0, "Colour", each, Colors=array(mesh.colours), ColorIndex=corners),
        *uv_sets,
        _layer_element("Material", 0, "", "AllSame", Materials=array(np.zeros(1, int))),
        _layer(0, ["Normal", "Color", *["UV"][: len(uv_sets)], "Material"]),
        *(_layer(slot, ["UV"]) for slot in range(1, len(uv_sets))),
    ]


def _in_srgb(mesh: RenderMesh) -> list[Record]:
    return _geometry(replace(mesh, colours=to_srgb(mesh.colours)))


def _model(*transforms: tuple[Any, ...]) -> list[Record]:
    usual = (("DefaultAttributeIndex", "int", "Integer", "", 0), ("InheritType", "enum", "", "", 1))
    return [Record("Version", 232), _properties(*transforms, *usual)]


class _Scene:
    """Collects the Objects and Connections sections of a file."""

    def __init__(self) -> None:
        self.objects: list[Record] = []
        self.links: list[Record] = []
        self.counts: Counter[str] = Counter()
        self._materials: dict[Material, int] = {}

    def add(
        self, kind: str, name: str, subtype: str, content: list[Record], digits: Any = None
    ) -> Any:
        """Add an object, and return its id.

        With `digits`, a row of ASCII digits for each copy, add numbered copies and return their
        ids.
        """
        copies, first = None if digits is None else len(digits), _FIRST_KEY + self.counts.total()
        keys = first if copies is None else first + np.arange(copies)
        label = text(name.encode(), digits if copies else b"", f"\0\1{kind}".encode())
        record = Record(kind, number("L", keys), label, subtype, children=content, copies=copies)
        self.objects.append(record)
        self.counts[kind] += copies or 1
        return keys

    def link(self, child: Any, parent: Any, *slot: str) -> None:
        """Connect objects, or an object to the property `slot`. Either id may be an array."""
        copies = next((len(each) for each in (child, parent) if np.ndim(each)), None)
        keys = number("L", child), number("L", parent)
        self.links.append(Record("C", "OP" if slot else "OO", *keys, *slot, copies=copies))

    def _texture(self, name: str, file: str, png: bytes | None) -> int:
        named = {"FileName": file, "RelativeFilename": file}
        clip = _fields(Type="Clip", UseMipMap=0, Filename=file, RelativeFilename=file)
        clip += _fields(Content=text(png, letter=b"R")) if png else []
        content = _fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\0\1Texture")
        content += _fields(Media=f"{name}\0\1Video", **named)
        video = self.add("Video", name, "Clip", clip)
        key = self.add("Texture", name, "", content)
        self.link(video, key)
        return key

    def material(self, material: Material) -> int:
        if material not in self._materials:
            grey = 1.0 if material.texture else 0.8
            surface = _properties(
                ("DiffuseColor", "Color", "", "A", grey, grey, grey),
                ("SpecularFactor", "Number", "", "A", 0.25 if material.clear else 0.05),
                ("Shininess", "Number", "", "A", (10 - 10 * material.roughness) ** 2),
                ("ReflectionFactor", "Number", "", "A", 0.0),
            )
            content = [*_fields(Version=102, ShadingModel="Phong", MultiLayer=0), surface]
            key = self._materials[material] = self.add("Material", material.name, "", content)
            if material.texture:
                texture = self._texture(material.name, material.texture, material.png)
                for slot in ("DiffuseColor", "TransparencyFactor")[: 1 + material.cutout]:
                    self.link(texture, key, slot)
        return self._materials[material]

    def copies(self, name: str, rows: np.ndarray, group: int) -> list[np.ndarray]:
        """Add a model for each row. Names of equal length give records that encode as one array."""
        keys = []
        for length in range(1, len(str(len(rows) - 1)) + 1):
            numbers = np.arange(10 ** (length - 1) if length > 1 else 0, min(10**length, len(rows)))
            digits = (numbers[:, None] // 10 ** np.arange(length)[::-1] % 10 + ord("0")).astype("B")
            x, y, z = rows[numbers, :3].astype(float).T
            yaw, pitch, *scales = instance_transforms(rows[numbers])
            content = _model(
                _transform("Translation", x, y, z),
                _transform("Rotation", np.degrees(pitch), 0, np.degrees(yaw)),
                _transform("Scaling", *scales),
            )
            keys.append(self.add("Model", f"{name}_", "Mesh", content, digits))
            self.link(keys[-1], group)
        return keys

    def placed(self, model: PlacedModel) -> None:
        """Add a node for each placement. With several materials, it has a child for each."""
        parts = [
            (self.add("Geometry", e.name, "Mesh", _in_srgb(e.mesh)), self.material(e.material))
            for e in model.parts
        ]
        for name, position, rotation, scale in model.placements:
            content = _model(
                _transform("Translation", *y_up(position)),
                _transform("Rotation", *euler_degrees(y_up(rotation.T).T, "xyz")),
                _transform("Scaling", *scale),
            )
            owner = key = self.add("Model", name, "Null" if parts[1:] else "Mesh", content)
            self.link(key, _ROOT)
            for index, part in enumerate(parts):
                if parts[1:]:
                    self.link(owner := self.add("Model", f"{name}_{index}", "Mesh", _model()), key)
                for each in part:
                    self.link(each, owner)


def _preamble(counts: Counter[str]) -> list[Record]:
    stamp = _fields(Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0)
    header = [
        *_fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0),
        Record("CreationTimeStamp", children=[*stamp, Record("Millisecond", 0)]),
        Record("Creator", "Orogen"),
    ]
    settings = _properties(
        *((name, "int", "Integer", "", axis) for name, axis in _AXES.items()),
        *((f"{name}Sign", "int", "Integer", "", 1) for name in _AXES),
        *((f"{old}UnitScaleFactor", "double", "Number", "", 100.0) for old in ("", "Original")),
    )
    root = [_properties(("SourceObject", "object", "", "")), Record("RootNode", number("L", _ROOT))]
    document = Record("Document", number("L", _FIRST_KEY - 1), "Orogen", "Orogen", children=root)
    counts = Counter(GlobalSettings=1) + counts
    kinds = [Record("ObjectType", kind, children=_fields(Count=n)) for kind, n in counts.items()]
    return [
        Record("FBXHeaderExtension", children=header),
        *_fields(FileId=text(FILE_ID, letter=b"R"), CreationTime=CREATION_TIME, Creator="Orogen"),
        Record("GlobalSettings", children=[Record("Version", 1000), settings]),
        Record("Documents", children=[Record("Count", 1), document]),
        Record("References"),
        Record("Definitions", children=[*_fields(Version=100, Count=counts.total()), *kinds]),
    ]


def write_fbx(
    path: Path, items: Sequence[Item], placed: Sequence[PlacedModel] = (), for_engine: bool = False
) -> None:
    """Write items as an FBX file.

    With `for_engine`, vertices have Y up, nodes have no transform and colours are linear. Otherwise
    vertices have Z up, nodes rotate them, colours are sRGB, and there may be `placed` models.
    """
    scene = _Scene()
    turn = [] if for_engine else [_transform("Rotation", -90, 0, 0)]
    for item in items:
        mesh = item.mesh
        if for_engine:
            mesh = replace(mesh, vertices=y_up(mesh.vertices), normals=y_up(mesh.normals))
        parts = [
            scene.add("Geometry", item.name, "Mesh", (_geometry if for_engine else _in_srgb)(mesh))
        ]
        parts.append(scene.material(item.material))
        subtype = "Mesh" if item.copies is None else "Null"
        key = scene.add("Model", item.name, subtype, _model(*turn))
        scene.link(key, _ROOT)
        for owners in [key] if item.copies is None else scene.copies(item.name, item.copies, key):
            for part in parts:
                scene.link(part, owners)
    for model in placed:
        scene.placed(model)
    body = [Record("Objects", children=scene.objects), Record("Connections", children=scene.links)]
    ending = Record("Takes", children=_fields(Current=""))
    write_records(path, [*_preamble(scene.counts), *body, ending])


FBX = MeshFormat("fbx", partial(write_fbx, for_engine=True), write_fbx)
