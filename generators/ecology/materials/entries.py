"""The recipe's list of ground materials."""

from dataclasses import dataclass

from ...core.entries import Entries
from ...core.settings import setting
from ..rules import Rules


@dataclass(frozen=True)
class MaterialEntry(Rules):
    textures: str = setting("folder", "", "Textures", "A folder of PBR textures, as downloaded")


@dataclass(frozen=True)
class MaterialList(Entries[MaterialEntry]):
    section, noun, entry_class, most = "materials", "material", MaterialEntry, 16
    example = '{"name": "granite", "textures": "rock_face_2k", "slope_degrees": [35, 90]}'
