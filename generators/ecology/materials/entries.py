"""The recipe's list of ground materials."""

import re
import unicodedata
from dataclasses import dataclass

from ...core.entries import Entries
from ...core.errors import OrogenError
from ...core.settings import choice, metres, number, setting
from ..rules import Rules

ANYTHING = "anything"
# Orogen's own grounds. Together they cover the land.
GROUNDS = ("rock", "scree", "grass", "soil", "sand", "snow", "ice", "road")
_TEXTURED = (("textures", True),)


@dataclass(frozen=True)
class MaterialEntry(Rules):
    replaces: str = choice(
        (ANYTHING, *GROUNDS),
        "Replaces",
        "The ground whose place it takes, where its rules hold. Soil is forest floor and dry earth",
    )
    textures: str = setting(
        "folder",
        "",
        "Textures",
        "A set of PBR textures as it was downloaded: its folder, its zip or any one of its images",
    )
    colour: str = setting(
        "colour", "#9a7b62", "Colour", "Its plain colour", only_if=(("textures", False),)
    )
    size_m: float = metres(
        5, 0.05, 2000, "Size", "The width of ground that the textures show", only_if=_TEXTURED
    )
    blend: float = number(
        0.3, 0, 1, "Blend", "How softly it ends. At 0 its high parts stand crisply out of the rest"
    )
    pixels: str = choice(
        ("2048", "1024", "4096", "8192"),
        "Pixels",
        "Larger textures are scaled down to this. More are sharper, and make larger files",
        only_if=_TEXTURED,
    )


@dataclass(frozen=True)
class MaterialList(Entries[MaterialEntry]):
    # EEVEE has no room for the attributes of more.
    section, noun, entry_class, most = "materials", "material", MaterialEntry, 8
    example = '{"name": "granite", "replaces": "rock", "textures": "rock_face_2k"}'

    def __post_init__(self) -> None:
        if len(self.entries) > self.most:
            raise OrogenError(f"There may be {self.most} materials at most.")

    def active(self) -> dict[str, MaterialEntry]:
        """Return the entries that are not muted, from the bottom up, by keys fit for file names."""
        found: dict[str, MaterialEntry] = {}
        for entry in self.entries:
            plain = unicodedata.normalize("NFKD", entry.name).encode("ascii", "ignore").decode()
            stem = "_".join(re.findall("[a-z0-9]+", plain.lower()))[:40]
            stem = stem or ("material" if entry.replaces == ANYTHING else entry.replaces)
            keys = (stem, *(f"{stem}_{n}" for n in range(2, self.most + 2)))
            found[next(key for key in keys if key not in found)] = entry
        return {key: entry for key, entry in found.items() if not entry.mute}
