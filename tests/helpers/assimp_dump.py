"""python assimp_dump.py LIBRARY FILE...: pickles what assimp reads to the standard output.

It is a process of its own, since assimp needs a newer C++ library than NumPy has loaded.
"""

import ctypes
import os
import pickle
import sys
from ctypes import POINTER, c_char, c_float, c_uint, c_void_p

_FLOATS = POINTER(c_float)
# Triangulate, validate, and apply the file's unit of length.
_STEPS = 0x8 | 0x400 | 0x8000000


def _record(**fields):
    return type("Record", (ctypes.Structure,), {"_fields_": list(fields.items())})


_Face = _record(count=c_uint, indices=POINTER(c_uint))
_Mesh = _record(
    kinds=c_uint,
    vertex_count=c_uint,
    face_count=c_uint,
    vertices=_FLOATS,
    normals=_FLOATS,
    tangents=_FLOATS * 2,
    colours=_FLOATS * 8,
    uvs=_FLOATS * 8,
    uv_widths=c_uint * 8,
    faces=POINTER(_Face),
)
_Node = _record(
    name_length=c_uint,
    name=c_char * 1024,
    matrix=c_float * 16,
    parent=c_void_p,
    child_count=c_uint,
    children=POINTER(c_void_p),
    mesh_count=c_uint,
    meshes=POINTER(c_uint),
)
_Scene = _record(flags=c_uint, root=c_void_p, mesh_count=c_uint, meshes=POINTER(POINTER(_Mesh)))


def _arrays(mesh):
    """Return the faces, and the floats of the vertices, normals, colours and each UV set."""
    parts = [(mesh.vertices, 3), (mesh.normals, 3), (mesh.colours[0], 4)]
    parts += [(each, 3) for each in mesh.uvs if each]
    floats = [(ctypes.string_at(at, 4 * width * mesh.vertex_count), width) for at, width in parts]
    return [face.indices[:3] for face in mesh.faces[: mesh.face_count]], floats


def _read(library, path):
    """Return for each node with a mesh the matrices from the root to it, and the mesh."""
    if not (scene := library.aiImportFile(os.fsencode(path), _STEPS)):
        sys.exit(f"{path}: {library.aiGetErrorString()}")
    found, waiting = {}, [(scene.contents.root, [])]
    for address, above in waiting:
        node = _Node.from_address(address)
        matrices = [*above, node.matrix[:]]
        waiting.extend((child, matrices) for child in node.children[: node.child_count])
        for index in node.meshes[: node.mesh_count]:
            found[node.name.decode()] = matrices, *_arrays(scene.contents.meshes[index].contents)
    return found


if __name__ == "__main__":
    assimp = ctypes.CDLL(sys.argv[1])
    assimp.aiImportFile.restype, assimp.aiGetErrorString.restype = POINTER(_Scene), ctypes.c_char_p
    pickle.dump([_read(assimp, path) for path in sys.argv[2:]], sys.stdout.buffer)
