"""What a heightmap may leave unsaid."""

from dataclasses import dataclass

from ..settings import Settings, choice, integer, metres, setting

_FILE = {"only_if": (("heightmap", True),)}


@dataclass(frozen=True)
class FileSettings(Settings):
    section = "shape"

    file_cell_m: float = metres(
        0, 0, 1e5, "File Cell", "The width of a sample. 0 takes the file's own", **_FILE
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
