"""Reads exports with programs that are not Orogen's, and gives them in Unity's coordinates."""

import json
import pickle
import subprocess
import sys
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from PIL import Image
from programs import READERS, program
from support import ROOT, run

_VALIDATE = """
const validator = require("gltf-validator"), fs = require("fs"), path = require("path");
Promise.all(process.argv.slice(1).map(file => validator.validateBytes(fs.readFileSync(file), {
  externalResourceFunction: uri => fs.promises.readFile(path.resolve(file, "..", decodeURI(uri)))
}))).then(reports => console.log(JSON.stringify(reports.map(report => report.issues.messages))));
"""


class Mesh(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray
    colours: np.ndarray
    uvs: list

    def face_normals(self):
        """Return the fronts of faces as Unity finds them, as long as twice their area."""
        a, b, c = np.moveaxis(self.vertices[self.faces].astype(float), 1, 0)
        return np.cross(b - a, c - a)


def as_one(meshes):
    firsts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    faces = [mesh.faces + first for mesh, first in zip(meshes, firsts, strict=True)]
    vertices, _, normals, colours, _ = zip(*meshes, strict=True)
    return Mesh(*map(np.concatenate, (vertices, faces, normals, colours)), [])


def _as_unity_imports(matrices, faces, floats):
    """Unity negates X, and reverses each triangle."""
    matrix = reduce(np.matmul, np.float32(matrices).reshape(-1, 4, 4))
    mirror = np.float32([-1, 1, 1])
    vertices, normals, colours, *uvs = (
        np.frombuffer(e, np.float32).reshape(-1, n) for e, n in floats
    )
    vertices = vertices @ matrix[:3, :3].T + matrix[:3, 3]
    uvs = [each[:, :2] for each in uvs]
    return Mesh(vertices * mirror, np.array(faces)[:, ::-1], normals * mirror, colours, uvs)


def read_meshes(paths):
    """Return each file's meshes by the names of their nodes."""
    library = program("libassimp.so", "libassimp.dylib", "assimp*.dll")
    command = [sys.executable, ROOT / "tests/helpers/assimp_dump.py", library, *paths]
    files = pickle.loads(subprocess.check_output(command, timeout=200))
    return {
        path: {name: _as_unity_imports(*node) for name, node in nodes.items()}
        for path, nodes in zip(paths, files, strict=True)
    }


def validator_complaints(folder):
    """Return the errors and warnings of Khronos's validator on each GLB in a folder."""
    files = sorted(folder.rglob("*.glb"))
    assert files
    reports = json.loads(run(program("node"), "-e", _VALIDATE, *files, cwd=READERS))
    return [
        (file.name, message["code"])
        for file, messages in zip(files, reports, strict=True)
        for message in messages
        if message["severity"] < 2
    ]


class Level:
    """An exported level, read as docs/level-format.md describes it."""

    def __init__(self, folder):
        self.folder, self.path = folder, folder / "level.json"
        self.about = json.loads(self.path.read_bytes())
        self.chunks = self.about["chunks"]

    def changed(self, **keys):
        """Write a manifest with other values beside the level's own, and return its path."""
        (path := self.folder / "changed.json").write_text(json.dumps(self.about | keys))
        return path

    @cached_property
    def _files(self):
        return read_meshes([*self.folder.glob("*/*.glb"), *self.folder.glob("*/*.fbx")])

    def mesh(self, entry):
        return self._files[self.folder / entry["file"]][entry["name"]]

    def image(self, name):
        """Return rows from south to north."""
        return np.asarray(Image.open(self.folder / name))[::-1]

    def tile_heights(self, chunk):
        terrain = self.about["terrain"]
        steps = np.fromfile(self.folder / chunk["heights"], "<u2")
        steps = steps.reshape(terrain["resolution"], -1)
        return terrain["base_m"] + terrain["height_m"] * steps.astype(float) / 65536

    @property
    def step_m(self):
        return self.about["terrain"]["height_m"] / 65536

    def joined(self, read, overlap=0):
        """Return the tiles' arrays side by side. Each shares `overlap` lines with the next."""
        tiles = [[None] * self.about["columns"] for _ in range(self.about["rows"])]
        for chunk in self.chunks:
            row, column, values = chunk["row"], chunk["column"], read(chunk)
            tiles[row][column] = values[overlap * (row > 0) :, overlap * (column > 0) :]
        return np.concatenate([np.concatenate(row, axis=1) for row in tiles])

    def instances(self, chunk):
        """Return rows of X, Y, Z, scale, yaw in turns and prototype."""
        data = (self.folder / chunk["instances"]).read_bytes()
        assert data[:12] == b"OINS" + np.array([1, chunk["instance_count"]], "<u4").tobytes()
        records = np.frombuffer(data, [("floats", "<f4", 4), ("counts", "<u2", 2)], offset=12)
        return np.c_[records["floats"], records["counts"] / [65536, 1]]

    def plants(self, species):
        rows = np.concatenate([self.instances(chunk) for chunk in self.chunks])
        own = [n for n, each in enumerate(self.about["prototypes"]) if each["species"] == species]
        return rows[np.isin(rows[:, 5], own)]

    def prototypes(self, species):
        return [each for each in self.about["prototypes"] if each["species"] == species]


def heights_under(mesh, places):
    """Return the height of a mesh at rows of X and Z, or NaN beside it."""
    a, b, c = np.moveaxis(mesh.vertices[mesh.faces].astype(float), 1, 0)
    inverse = np.linalg.pinv(np.stack([b - a, c - a], axis=2)[:, ::2])
    heights = np.full(len(places), np.nan)
    for number, place in enumerate(places):
        u, v = np.einsum("nij,nj->in", inverse, place - a[:, ::2])
        if (inside := np.minimum(np.minimum(u, v), 1 - u - v) > -1e-5).any():
            heights[number] = (a[:, 1] + u * (b - a)[:, 1] + v * (c - a)[:, 1])[inside].max()
    return heights
