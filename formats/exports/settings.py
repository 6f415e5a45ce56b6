"""The settings of an export: a target and its options. They are not part of a recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ...generators.core.errors import OrogenError, unknown_name_error
from ...generators.core.settings import Spec, choice
from .options import ExportOptions
from .targets import TARGETS

*_SUMMARIES, _LAST_SUMMARY = dict.fromkeys(target.summary for target in TARGETS.values())


def _with_condition(name: str, spec: Spec) -> Spec:
    """Limit an option to the targets that list it. One that all of them list has no condition."""
    keys = tuple(key for key, target in TARGETS.items() if name in target.options)
    return spec if len(keys) == len(TARGETS) else replace(spec, only_if=(("export.target", keys),))


@dataclass(frozen=True)
class ExportSettings(ExportOptions):
    """The choices of `target` and each option's `only_if` derive from `TARGETS`."""

    target: str = choice(
        tuple(TARGETS), "Target", f"What to write: {', '.join(_SUMMARIES)}, or {_LAST_SUMMARY}"
    )

    @classmethod
    @cache
    def specs(cls) -> dict[str, Spec]:
        options = {n: _with_condition(n, spec) for n, spec in ExportOptions.specs().items()}
        return {"target": super().specs()["target"], **options}

    @property
    def peak_bytes(self) -> int:
        """Return the peak memory, in bytes per sample, to generate a world and export it."""
        return TARGETS[self.target].bytes_per_sample(self)


def is_export_key(key: object) -> bool:
    return str(key).strip().lower().startswith(f"{ExportSettings.section}.")


def export_settings(target: object, changes: Mapping[str, Any]) -> ExportSettings:
    """Return the settings for a target. `changes` maps keys such as `export.chunk_m`."""
    settings = ExportSettings(target=ExportSettings.specs()["target"].clean("target", target))
    names = {settings.key(name): name for name in settings.specs() if name != "target"}
    for key, value in changes.items():
        if key == settings.key("target"):
            raise OrogenError("The target is an argument of its own, such as --target fbx.")
        if (name := names.get(str(key).strip().lower())) is None:
            raise unknown_name_error("export setting", key, names)
        settings = settings.with_value(name, value)
    return settings
