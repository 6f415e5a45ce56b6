"""GDAL's virtual rasters (.vrt). Only plain mosaics of local files are accepted."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ..generators.core.errors import OrogenError

_COMPUTING = {"subclass", "sourcedataset", "openoptions"}


def is_mosaic(path: Path) -> bool:
    with path.open("rb") as stream:
        return b"<VRTDataset" in stream.read(1024)


def _sources(root: ElementTree.Element, folder: Path) -> Iterator[tuple[ElementTree.Element, Path]]:
    for element in root.iter():
        # GDAL takes a name in any case, as an attribute or as an element.
        terms = {key.lower(): value for key, value in element.items()}
        tag = element.tag.rpartition("}")[2].lower()
        if {tag, *terms} & _COMPUTING or "sourcefilename" in terms:
            raise OrogenError("It is a VRT that computes its heights. Save it as a GeoTIFF.")
        if tag == "sourcefilename":
            name = element.text or ""
            path = folder / name if terms.get("relativetovrt") == "1" else Path(name)
            is_remote = name.replace("\\", "/").startswith(("//", "/vsi")) or ":" in name[2:]
            if is_remote or not path.is_file():
                raise OrogenError(
                    f"It refers to {name[:200]!r}, which is not a file on this machine. Orogen"
                    " downloads nothing."
                )
            yield element, path


def _root(vrt: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(vrt).getroot()
    except ElementTree.ParseError as error:
        raise OrogenError(f"{vrt.name} is truncated or damaged ({error}).") from None


def mosaic_sources(vrt: Path) -> list[Path]:
    """Return the files that a VRT lists. Refuse remote ones, and a VRT that computes values."""
    return list(dict.fromkeys(path for _, path in _sources(_root(vrt), vrt.parent)))


def portable_mosaic(vrt: Path) -> bytes:
    """Return a VRT's XML with each source at the relative path `NUMBER/NAME`."""
    root, numbers = _root(vrt), {path: n for n, path in enumerate(mosaic_sources(vrt))}
    for element, path in _sources(root, vrt.parent):
        element.text, element.attrib = f"{numbers[path]}/{path.name}", {"relativeToVRT": "1"}
    return ElementTree.tostring(root, encoding="utf-8")
