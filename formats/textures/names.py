"""Tells from their names which images make up a set of textures, and what each one shows.

A name is the set's, then a word for the map, then perhaps a resolution or a variant. So only the
last word counts, and a set may be called Rough Concrete.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from ...generators.core.errors import OrogenError

# Of two images of one map and size, the one with the earlier suffix is read.
SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".tga", ".webp", ".bmp", ".exr")
_NORMAL = "(normals?|norm|nrml?|nor|nml|nm|n)_?(map_?)?"
# For each kind of map, the words for it. "arm" has occlusion, roughness and metalness as RGB.
_WORDS = {
    "colour": "base_?(colou?r|map)|albedo(_?transparency)?|diffuse(_?colou?r)?|diff|dif|colou?r|col"
    "|alb|bc|b|d",
    "normal_gl": f"{_NORMAL}(open_?gl|o?gl)|(open_?gl|o?gl)_?{_NORMAL}",
    "normal_dx": f"{_NORMAL}(direct_?x|dx)|(direct_?x|dx)_?{_NORMAL}",
    "normal": _NORMAL,
    "roughness": "roughness|rough|rgh|r",
    "gloss": "glossiness|gloss|smoothness",
    "arm": "arm|orm|ordp?|occlusion_?roughness_?metal(lic|ness)",
    "height": "displacement|displace|disp|height|dp|h",
    "bump": "bump",
    "other": "(mixed_)?ao|(ambient_?)?occlusion|rough_ao|metal(lic|ness)?(_?smoothness)?|cavity"
    "|spec(ular)?(_?(level|ior|colou?r))?|refl(ection)?|opacity|alpha(_?masked)?|mask|id|fuzz"
    "|emissi(on|ve)(_?colou?r)?|translucen(t|cy)|transmission|sss|curvature|thickness",
    "preview": "preview|thumb(nail)?|sphere|cube|flat|render|popup",
}
_SIZE = r"(?<![a-z0-9])(\d{1,2}k|512|1024|2048|4096|8192)(?![a-z0-9])"
_FORMAT = r"(?<![a-z0-9])(jpe?g|png|exr|tiff?)(?![a-z0-9])"
# What may follow the word: a depth in bits, a variant, a tile's number, or Poliigon's workflow.
_TAIL = r"_?(map)?(_?(\d+(_?bit)?|var_?\d+|lod_?\d+|hires|raw))*(_(metalness|specular))?"
_LAST = {kind: re.compile(f"(?:^|_)(?:{words}){_TAIL}$") for kind, words in _WORDS.items()}
_FIRST = {kind: re.compile(f"(?:{words})(?:_|$)") for kind, words in _WORDS.items()}
_LISTED = 4


class MapName(NamedTuple):
    """What an image's path says of it."""

    path: str
    # Its set's name in lower case, and its kind of map, which is empty if it names none.
    set: str
    kind: str
    # Its width in pixels, or 0 if it names none.
    pixels: int


def _words(text: str) -> str:
    split = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Z][a-z])", "_", text)
    return re.sub(r"[\W_]+", "_", split.lower())


def _parsed(path: str, word_first: bool = False) -> MapName:
    # A browser adds (1) to a second download.
    stem = _words(re.sub(r" ?\(\d+\)$", "", PurePosixPath(path).stem))
    sizes = re.findall(_SIZE, stem) or re.findall(_SIZE, _words(path)) or ["0"]
    pixels = int(sizes[-1][:-1]) * 1024 if sizes[-1].endswith("k") else int(sizes[-1])
    stem = re.sub("_+", "_", re.sub(f"{_SIZE}|{_FORMAT}", "", stem)).strip("_")
    if word_first:
        first = [(-m.end(), kind) for kind, e in _FIRST.items() if (m := e.match(stem))]
        end, kind = min(first, default=(0, ""))
        return MapName(path, stem[-end:], kind, pixels)
    # The earliest match is the longest: Base_Color before Color.
    last = [(m.start(), kind) for kind, each in _LAST.items() if (m := each.search(stem))]
    start, kind = min(last, default=(len(stem), ""))
    return MapName(path, stem[:start], kind, pixels)


def _sets(paths: Iterable[str], word_first: bool) -> dict[str, list[MapName]]:
    """Group images by set. One that is named just as a set is, is a preview or its colour."""
    names = [_parsed(path, word_first) for path in paths]
    sets = defaultdict(list)
    known = {each.set for each in names if each.kind not in ("", "preview")}
    for each in names:
        whole = _parsed(f"{PurePosixPath(each.path).stem}_x_preview.png").set.removesuffix("_x")
        own = each._replace(set=whole, kind="") if whole in known else each
        sets[own.set].append(own)
    return sets


def _best(names: list[MapName], pixels: int, picked: str) -> MapName:
    """Prefer the picked file, and then the smallest that has enough pixels."""

    def rank(each: MapName) -> tuple[object, ...]:
        has_16_bits = "16" in PurePosixPath(each.path).stem[len(each.set) :]
        size = each.pixels or pixels
        suffix = SUFFIXES.index(PurePosixPath(each.path).suffix.lower())
        return each.path != picked, size < pixels, abs(size - pixels), not has_16_bits, suffix, each

    return min(names, key=rank)


def _listed(names: Iterable[str]) -> str:
    found = sorted(names)
    return ", ".join(found[:_LISTED]) + " and more" * (len(found) > _LISTED)


def _the_set(paths: list[str], picked: str) -> list[MapName]:
    """Return the images of the one set that `paths` hold, or of the set that `picked` is in."""
    for word_first in (False, True):
        sets = _sets(paths, word_first)
        if picked:
            own = next(e for e in sets.values() if any(each.path == picked for each in e))
            sets = {name: each for name, each in sets.items() if name == own[0].set}
        coloured = {name: e for name, e in sets.items() if any(n.kind == "colour" for n in e)}
        if len(coloured) > 1:
            raise OrogenError(
                f"It holds {len(coloured)} sets: {_listed(name or 'unnamed' for name in coloured)}."
                " Choose the folder of one, or one of its images."
            )
        if coloured:
            return coloured.popitem()[1]
    # An image without a word for its map is a colour, if it is the only one.
    names = [e for own in _sets(paths, False).values() for e in own]
    names = [e for e in names if not picked or e.set == _parsed(picked).set or e.path == picked]
    plain = [each for each in names if not each.kind]
    if len({each.set for each in plain}) != 1:
        raise OrogenError(
            f"None of its images is named as a colour map, such as rock_color.jpg, rock_diff.jpg or"
            f" rock_albedo.png. It has {_listed(PurePosixPath(each.path).name for each in names)}."
        )
    return [each for each in names if each.set == plain[0].set]


def choose_maps(paths: Iterable[str], pixels: int, picked: str = "") -> tuple[str, dict[str, str]]:
    """Return a set's name, and the paths of the maps to read, by their kinds.

    `paths` have forward slashes, and `picked` is the one among them that the user chose, if any.
    A colour map without a word for that has the kind "".
    """
    images = [each for each in paths if PurePosixPath(each).suffix.lower() in SUFFIXES]
    if not images:
        raise OrogenError("It holds no image such as a JPEG, PNG, TIFF or EXR.")
    names, chosen = _the_set(images, picked), {}
    # Sets with like names, such as color.png, may lie in folders side by side.
    colours = (PurePosixPath(each.path).parent for each in names if each.kind == "colour")
    folders = {
        re.sub(f"{_SIZE}|{_FORMAT}|_", "", _words(str(each))): each.as_posix() for each in colours
    }
    if not names[0].set and len(folders) > 1:
        raise OrogenError(
            f"It holds {len(folders)} sets: {_listed(folders.values())}. Choose the folder of one."
        )
    for kinds in (
        ("colour", ""),
        ("normal_gl", "normal_dx", "normal"),
        ("roughness", "arm", "gloss"),
        ("height", "bump"),
    ):
        if kind := next(([k] for k in kinds if any(each.kind == k for each in names)), None):
            own = [each for each in names if each.kind in kind]
            chosen[own[0].kind] = _best(own, pixels, picked).path
    return names[0].set, chosen
