"""What has been read from the files that the materials name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...core.errors import OrogenError
from ...core.srgb import parse, to_bytes
from .entries import MaterialEntry


class TextureImages(NamedTuple):
    """A set's maps in two PNG files of one size, since EEVEE has few samplers."""

    # The sRGB colour, with the height as its alpha.
    colour: bytes
    # The X and Y of the tangent-space normal (green up), and the roughness.
    surface: bytes


@dataclass(frozen=True)
class TextureSet:
    """A set of PBR textures."""

    name: str
    # A hash of its images, by which a .blend finds its copy of them.
    digest: str
    # Its colour from afar, in linear RGB.
    mean: tuple[float, ...]
    # The images' height over their width.
    aspect: float
    # A stored base has none, since the .blend holds them.
    images: TextureImages | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class MaterialFiles:
    # By an entry's `textures` and `pixels`.
    sets: Mapping[tuple[str, str], TextureSet] = field(default_factory=dict)
    # By an entry's `mask`. They are bytes, with row 0 in the south.
    masks: Mapping[str, np.ndarray] = field(default_factory=dict)

    def set_of(self, entry: MaterialEntry) -> TextureSet | None:
        """Return None for a plain colour."""
        if entry.textures and (entry.textures, entry.pixels) not in self.sets:
            raise OrogenError(f"The textures {entry.textures} are missing or cannot be read.")
        return self.sets.get((entry.textures, entry.pixels))

    def mask_of(self, entry: MaterialEntry) -> np.ndarray | None:
        if entry.mask and entry.mask not in self.masks:
            raise OrogenError(f"The mask {entry.mask} is missing or cannot be read.")
        return self.masks.get(entry.mask)

    def colour_of(self, entry: MaterialEntry) -> np.ndarray:
        """Return an entry's colour from afar, as sRGB bytes."""
        found = self.set_of(entry)
        return to_bytes(np.array(found.mean)) if found else parse(entry.colour)


NO_FILES = MaterialFiles()
