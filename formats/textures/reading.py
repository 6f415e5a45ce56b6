"""Reads a set's maps, fills in those that it lacks, and packs them into two images."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
import OpenEXR
from PIL import Image, UnidentifiedImageError
from scipy import ndimage

from ...generators.core.errors import OrogenError
from ...generators.core.srgb import to_bytes, to_linear
from ...generators.ecology.materials.entries import MaterialList
from ...generators.ecology.materials.files import TextureImages, TextureSet
from ..heightmaps.quiet import quiet
from .finding import FoundSet, MapFile, explaining, find_set

_MATTE = 0.85
# The root mean square of the slopes of a normal map that is derived from heights.
_DERIVED_SLOPE = 0.35
# A weaker correlation does not tell which way a normal map's green points.
_LEAST_CORRELATION = 0.05

# Width and height in pixels.
_Size = tuple[int, int]


def _exr_bands(data: bytes) -> list[Image.Image]:
    with OpenEXR.File(io.BytesIO(data), separate_channels=True) as file:
        bands = {name.rpartition(".")[2]: each.pixels for name, each in file.channels().items()}
    names = "RGB" if bands.keys() >= set("RGB") else [max(bands, key=lambda n: n != "A")]
    return [
        Image.fromarray(np.nan_to_num(bands[n].astype("f4"), posinf=1, neginf=0)) for n in names
    ]


def _bands(file: MapFile, data: bytes, pixels: int, must_be_opaque: bool) -> list[Image.Image]:
    """Return an image's one or three bands, as bytes or as floats where white is 1."""
    if file.name.lower().endswith(".exr"):
        return _exr_bands(data)
    image: Image.Image = Image.open(io.BytesIO(data))
    image.draft(None, (pixels, pixels))
    if image.mode == "F" or image.mode.startswith("I"):
        white = 1 if image.mode == "F" else 65535
        return [Image.fromarray(np.nan_to_num(np.asarray(image, np.float32)) / white)]
    if must_be_opaque and np.asarray(image.convert("RGBA"))[0, 0, 3] == 0:
        raise OrogenError(f"It has no colour map, and {file.name} is only a preview.")
    return list(image.convert("L" if image.mode == "L" else "RGB").split())


def _decoded(file: MapFile, kind: str, pixels: int, size: _Size | None = None) -> np.ndarray:
    """Return [channel, y, x] with three channels, at `size` or else within `pixels` a side."""
    data = file.read()
    try:
        bands = _bands(file, data, pixels, must_be_opaque=not kind)
    except OrogenError:
        raise
    except UnidentifiedImageError:
        raise OrogenError(f"{file.name} is no image that Orogen can read.") from None
    except Image.DecompressionBombError:
        raise OrogenError(f"{file.name} has too many pixels. Choose a smaller set.") from None
    # Decoders fail on damaged bytes with errors of every type.
    except Exception:
        raise OrogenError(f"{file.name} is truncated or damaged.") from None
    (width, height), scale = bands[0].size, min(pixels / max(bands[0].size), 1)
    size = size or (max(round(width * scale), 1), max(round(height * scale), 1))
    # A box filter does not reach over the edge, so the image still tiles.
    method = Image.Resampling.BOX if size[0] <= width else Image.Resampling.BILINEAR
    found = np.stack([np.asarray(each.resize(size, method)) for each in bands])
    return np.broadcast_to(found, (3, *found.shape[1:]))


def _shares(values: np.ndarray) -> np.ndarray:
    return values * np.float32(1 / 255) if values.dtype == np.uint8 else values


def _as_bytes(shares: np.ndarray) -> np.ndarray:
    return (shares.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _levelled(height: np.ndarray) -> np.ndarray:
    """Spread heights from 0 to 1. Many a displacement map uses a tenth of its range."""
    low, high = np.quantile(height[::4, ::4], (0.005, 0.995)).tolist()
    return (height - low) / (high - low) if high > low else np.full_like(height, 0.5)


def _slopes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return central differences to the right and upward, on an image that tiles."""
    right = np.roll(values, -1, 1) - np.roll(values, 1, 1)
    return right, np.roll(values, 1, 0) - np.roll(values, -1, 0)


def _is_directx(normal: np.ndarray) -> bool:
    """Tell whether green points down. A gradient has no curl: d(x)/dy = d(y)/dx with y up."""
    one, other = _slopes(normal[0, :512, :512])[1], _slopes(normal[1, :512, :512])[0]
    scale = np.sqrt((one * one).mean() * (other * other).mean())
    return bool((one * other).mean() < -_LEAST_CORRELATION * scale)


def _normal(maps: dict[str, np.ndarray], height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the red and green of a normal map with green up, from 0 to 1."""
    if kind := next((each for each in maps if each.startswith("normal")), None):
        normal = _shares(maps[kind][:2])
        if normal.min() < -0.1:
            # An EXR may hold the vectors themselves.
            normal = normal / 2 + 0.5
        is_flipped = kind == "normal_dx" or (kind == "normal" and _is_directx(normal))
        return normal[0], 1 - normal[1] if is_flipped else normal[1]
    right, up = _slopes(height)
    gain = _DERIVED_SLOPE / max(float(np.sqrt((right * right + up * up).mean())), 1e-6)
    factor = -0.5 * gain / np.sqrt(1 + gain * gain * (right * right + up * up))
    return 0.5 + right * factor, 0.5 + up * factor


def _roughness(maps: dict[str, np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    if "gloss" in maps:
        return 1 - _shares(maps["gloss"][1])
    found = maps.get("roughness", maps.get("arm"))
    return np.full(shape, _MATTE, np.float32) if found is None else _shares(found[1])


def _png(pixels: np.ndarray) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def _packed(found: FoundSet, pixels: int) -> TextureSet:
    files = dict(found.maps)
    kind = "colour" if "colour" in files else ""
    colour = _decoded(file := files.pop(kind), kind, pixels)
    if colour.dtype != np.uint8:
        colour = to_bytes(colour) if file.name.lower().endswith(".exr") else _as_bytes(colour)
    _, rows, columns = colour.shape
    with ThreadPoolExecutor(3) as pool:
        decoded = pool.map(lambda k: _decoded(files[k], k, pixels, (columns, rows)), files)
        maps = dict(zip(files, decoded, strict=True))
        if (given := maps.get("height", maps.get("bump"))) is None:
            # Hollows are darker.
            height = ndimage.uniform_filter(_shares(colour[1]), 1 + columns // 400, mode="wrap")
        else:
            height = _shares(given[0])
        height = _levelled(height)
        data = *_normal(maps, height), _roughness(maps, height.shape)
        both = np.dstack([*colour, _as_bytes(height)]), np.dstack(list(map(_as_bytes, data)))
        images = TextureImages(*pool.map(_png, both))
    digest = hashlib.sha256(b"".join(each.tobytes() for each in both)).hexdigest()[:16]
    levels = to_linear(np.arange(256)[:, None].repeat(3, axis=1))[:, 0].astype(float)
    counts = (np.bincount(each.ravel(), minlength=256) for each in colour)
    mean = tuple(round(float((each * levels).sum()) / (rows * columns), 5) for each in counts)
    return TextureSet(found.name, digest, mean, rows / columns, images)


@lru_cache(maxsize=MaterialList.most)
def _cached(name: str, maps: tuple[tuple[str, MapFile], ...], pixels: int, _: object) -> TextureSet:
    return _packed(FoundSet(name, dict(maps)), pixels)


def read_texture_set(name: str, pixels: int) -> TextureSet:
    """Read the set that a user's path leads to. It is read again only if a file has changed."""
    found = find_set(name, pixels)
    with explaining(name), quiet():
        stats = (each.path.stat() for each in found.maps.values())
        stamps = tuple((each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in stats)
        return _cached(found.name, tuple(found.maps.items()), pixels, stamps)
