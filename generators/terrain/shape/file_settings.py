"""The settings for importing a heightmap: its crop, and what the file itself may not state."""

from dataclasses import dataclass
from typing import Any

from ...core.settings import Settings, choice, integer, metres, number, setting

_FILE = {"only_if": (("heightmap", True),)}


def _crop(side: str) -> Any:
    help = f"The share of the file to cut off its {side} side"
    return number(0, 0, 1, f"Crop {side.title()}", help, **_FILE)


@dataclass(frozen=True)
class FileSettings(Settings):
    section = "shape"

    file_crop_west: float = _crop("west")
    file_crop_east: float = _crop("east")
    file_crop_south: float = _crop("south")
    file_crop_north: float = _crop("north")
    file_exaggeration: float = number(
        1, 0.01, 100, "Exaggeration", "Multiplies the file's heights, from sea level", **_FILE
    )
    file_sea: str = choice(
        ("auto", "edges", "everywhere"),
        "Sea Reaches",
        "What floods below sea level: open water, all that touches the file's edges, or all",
        **_FILE,
    )
    file_cell_m: float = metres(
        0,
        0,
        1e5,
        "File Cell",
        "The width of a sample, or of a point cloud's grid. 0 takes the file's own",
        **_FILE,
    )
    file_height_unit: str = choice(
        ("auto", "metres", "feet", "decimetres", "centimetres", "millimetres", "kilometres"),
        "Height Unit",
        "The unit of heights that state none. Auto is feet where the cells are, or else metres",
        **_FILE,
    )
    file_encoding: str = choice(
        ("auto", "grey", "terrain_rgb", "terrarium"),
        "Colour Code",
        "How the colours of an image stand for heights",
        **_FILE,
    )
    file_black_m: float = metres(
        0, -12_000, 20_000, "File Black", "The height of black in an image", **_FILE
    )
    file_white_m: float = metres(
        0,
        -12_000,
        70_000,
        "File White",
        "The height of white in an image. With black and white both 0, the file decides",
        **_FILE,
    )
    file_deterrace: bool = setting(
        "switch", True, "De-terrace", "Smooth the steps of an 8-bit file into slopes", **_FILE
    )
    file_columns: int = integer(
        0, 0, 1_000_000, "RAW Columns", "The samples in a row of a RAW file. 0 is a square", **_FILE
    )
    file_sample_type: str = choice(
        ("auto", "uint8", "uint16", "int16", "float32"),
        "RAW Sample Type",
        "The kind of number in a RAW file",
        **_FILE,
    )
    file_byte_order: str = choice(
        ("auto", "little", "big"),
        "RAW Byte Order",
        "The byte order of a RAW file. Unity calls little Windows, and big Mac",
        **_FILE,
    )
    file_first_row: str = choice(
        ("auto", "north", "south"),
        "First Row",
        "The edge at which a RAW or .npy file starts. Auto is north for RAW and south for .npy",
        **_FILE,
    )
