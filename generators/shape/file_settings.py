"""What a heightmap may leave unsaid."""

from dataclasses import dataclass

from ..settings import Settings, metres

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
