"""What has been read from the files that the materials name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from typing import NamedTuple

import numpy as np
from PIL import Image

from ...core.errors import OrogenError
from ...core.srgb import parse, to_bytes
from .entries import MaterialEntry


class TextureImages(NamedTuple):
    """A set's maps in two PNG files of one size, since EEVEE has few samplers."""

    # The sRGB colour, with the height as its alpha.
    colour: bytes
    # The X and Y of the tangent-space normal (green up), and the roughness.
    surface: bytes

    def decoded(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the pixels of both, with row 0 at the bottom."""
        colour, surface = (Image.open(BytesIO(each)) for each in self)
        # The user may have packed an image of another size in place of one.
        fitted = surface.convert("RGB").resize(colour.size)
        return np.asarray(colour.convert("RGBA"))[::-1], np.asarray(fitted)[::-1]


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

    @cached_property
    def albedo(self) -> np.ndarray | None:
        """Return the colour as opaque RGBA bytes, with row 0 at the bottom."""
        return self.images and self.images.decoded()[0] | np.array([0, 0, 0, 255], np.uint8)


@dataclass(frozen=True, eq=False)
class MaterialFiles:
    """Both mappings go by the keys of `MaterialList.active`, so they hold no user's path."""

    sets: Mapping[str, TextureSet] = field(default_factory=dict)
    # Bytes on the base's samples.
    masks: Mapping[str, np.ndarray] = field(default_factory=dict)

    def check(self, entries: Mapping[str, MaterialEntry]) -> None:
        """Refuse entries whose files were not read, as when a world folder has lost its copies."""
        for key, entry in entries.items():
            for path, read in ((entry.textures, self.sets), (entry.mask, self.masks)):
                if path and key not in read:
                    raise OrogenError(f"The material {key} needs {path}, which cannot be read.")

    def colour_of(self, key: str, entry: MaterialEntry) -> np.ndarray:
        """Return an entry's colour from afar, as sRGB bytes."""
        return to_bytes(np.array(self.sets[key].mean)) if entry.textures else parse(entry.colour)


NO_FILES = MaterialFiles()
