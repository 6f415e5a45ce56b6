"""Refuses an import setting that does not apply to the file, so that none is silently ignored."""

from ...generators.core.errors import OrogenError
from ...generators.terrain.shape.file_settings import FileSettings
from .raster import Raster

_DEFAULTS = FileSettings()


def check_settings_apply(raster: Raster, settings: FileSettings) -> None:
    has_unit = settings.file_height_unit != "auto"
    is_raw = raster.form == "raw", "it is not a RAW file"
    has_levels = (
        bool(raster.white) and not has_unit,
        "shape.file_height_unit is set too" if raster.white else "it holds heights, not greys",
    )
    conditions = {
        "file_columns": is_raw,
        "file_sample_type": is_raw,
        "file_byte_order": is_raw,
        "file_first_row": (raster.form in ("raw", "array"), "its format says which way is north"),
        "file_black_m": has_levels,
        "file_white_m": has_levels,
        "file_height_unit": (not raster.span_m, "it states its own scale"),
        "file_encoding": (raster.form == "colours", "it is not an image in 8-bit colour"),
    }
    for name, (applies, cause) in conditions.items():
        if not applies and getattr(settings, name) != (default := getattr(_DEFAULTS, name)):
            shown = default if isinstance(default, str) else f"{default:g}"
            raise OrogenError(
                f"{settings.key(name)} ({settings.specs()[name].label}) cannot apply, since"
                f" {cause}. Set it back to {shown}."
            )
