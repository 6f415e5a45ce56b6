"""The `orogen` command."""

import argparse
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from . import api
from .formats.choices import choose_recipe, make_world
from .formats.exports.exporting import check_export, export_world
from .formats.exports.limits import check_planned_export
from .formats.exports.settings import export_settings, is_export_key
from .formats.exports.targets import TARGETS
from .formats.files import user_path
from .formats.worlds.base_plan import reading_once
from .formats.worlds.map_files import MapFolder
from .formats.worlds.stored_world import stored_base, stored_large_world
from .formats.worlds.world_folder import write_new_world
from .generators.core.errors import OUT_OF_MEMORY, OrogenError, unknown_name_error
from .generators.core.grid import Grid
from .generators.core.jit import FIRST_RUN_NOTICE, on_first_compile
from .generators.pipeline.box import checked_zoom
from .generators.pipeline.memory import BYTES_PER_SAMPLE
from .generators.pipeline.notes import world_notes
from .generators.pipeline.recipe import LISTS, SECTIONS, Recipe
from .generators.pipeline.world import World
from .progress_bar import ProgressBar

_COMMANDS = {
    "presets": "list the presets",
    "generate": "write a world folder",
    "render": "render a picture",
    "export": "write a world for other programs",
    "save-preset": "keep settings as a preset of your own",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Before Python 3.14, argparse takes a number such as -1e3 for an option.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)

    def error(self, message: str) -> NoReturn:
        raise OrogenError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def _add_world_options(
    parser: argparse.ArgumentParser, out: str, out_help: str, required: bool = True
) -> None:
    parser.add_argument("--preset", metavar="NAME", help="a name from `orogen presets`")
    parser.add_argument("--recipe", metavar="FILE", help="a recipe, or a world folder's world.json")
    parser.add_argument("--seed", metavar="N", help="another world of the same kind")
    parser.add_argument("--resolution", metavar="N", help="samples along the longer side")
    parser.add_argument(
        "--heightmap", metavar="PATH", help="real elevation, a folder or archive of it, or an image"
    )
    parser.add_argument(
        "--set",
        metavar="STAGE.FIELD=VALUE",
        action="append",
        default=[],
        help="change a setting, such as erosion.strength=0.8 (repeatable). STAGE is one of "
        + ", ".join([*SECTIONS, *LISTS]),
    )
    parser.add_argument("--out", metavar=out, required=required, help=out_help)


def _add_box_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--box",
        nargs=4,
        metavar=("WEST", "SOUTH", "EAST", "NORTH"),
        help="only this part, in metres from the map's middle",
    )
    parser.add_argument("--zoom", metavar="N", default=0, help="halve the cell N times")
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="make the tiles on this Dask scheduler's workers"
    )


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="orogen", description="Make eroded, planted terrain.", allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    _, generate, render, export, keep = (
        commands.add_parser(name, help=purpose, allow_abbrev=False)
        for name, purpose in _COMMANDS.items()
    )
    _add_world_options(generate, "DIR", "the world folder")
    _add_world_options(render, "X.png", "the picture")
    render.add_argument("--blend", metavar="X.blend", help="also save the scene")
    size = "x".join(map(str, api.DEFAULT_SIZE))
    render.add_argument("--size", metavar="WxH", default=size, help="pixels (default %(default)s)")
    render.add_argument(
        "--samples",
        metavar="N",
        default=api.DEFAULT_SAMPLES,
        help="per pixel (default %(default)s)",
    )
    views = "|".join(api.VIEW.choices)
    render.add_argument("--view", metavar=views, default="auto", help="where the camera stands")
    _add_world_options(export, "DIR", "the folder to write to")
    export.add_argument("--target", metavar="|".join(TARGETS), required=True, help="the format")
    for command in (generate, render, export):
        _add_box_options(command)
    keep.add_argument("name", metavar="NAME", help="what --preset will take")
    _add_world_options(keep, "DIR", "another folder than your own, to share it", required=False)
    keep.add_argument("--description", metavar="TEXT", default="", help="for `orogen presets`")
    return parser


def _assignments(options: argparse.Namespace) -> dict[str, str]:
    changes = {}
    for assignment in options.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise OrogenError(f"--set takes STAGE.FIELD=VALUE, not {assignment!r}.")
        changes[key] = value
    return changes


def _recipe(options: argparse.Namespace) -> Recipe:
    changes = _assignments(options)
    for key in list(filter(is_export_key, changes)):
        if options.command != "export":
            raise OrogenError(f"{key} is for orogen export, and no part of a recipe.")
        del changes[key]
    if options.heightmap == "":
        raise OrogenError("--heightmap takes the path of a file or a folder, and it is empty.")
    for key in ("seed", "resolution", "heightmap"):
        if (value := getattr(options, key)) is not None:
            changes[key] = value
    return choose_recipe(options.preset, options.recipe, changes)


def _world(
    options: argparse.Namespace,
    bar: ProgressBar,
    share: float,
    peak_bytes: int,
    maps: MapFolder,
    check: Callable[[Recipe, Grid, Grid], None] | None = None,
) -> World:
    """Make the world that the options ask for, in the first `share` of the progress bar."""
    recipe = _recipe(options)
    world = make_world(
        recipe,
        bar.between(0, share),
        peak_bytes,
        base=None if options.recipe is None else stored_base(options.recipe, recipe, bar.say),
        box=options.box,
        zoom=options.zoom,
        cluster=options.cluster,
        maps=maps,
        check=check,
    )
    for note in world_notes(world):
        bar.say(note)
    return world


def _report(world: World, options: argparse.Namespace) -> str:
    return f"{world.source}\nWrote {options.out}: {world.summary()}".lstrip()


def _generate(options: argparse.Namespace, bar: ProgressBar) -> str:
    reports = []

    def make(maps: MapFolder) -> World:
        world = _world(options, bar, 0.8, 0, maps)
        reports.append(_report(world, options))
        bar.show("writing", 0.8)
        return world

    if note := write_new_world(make, user_path(options.out)):
        bar.say(note)
    return reports[0]


@contextmanager
def _without_blenders_log() -> Iterator[None]:
    # Blender prints from C, past sys.stdout.
    sys.stdout.flush()
    kept = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


def _render(options: argparse.Namespace, bar: ProgressBar) -> str:
    if not (size := re.fullmatch(r"(\d+)[xX](\d+)", options.size.strip())):
        raise OrogenError(f"--size takes pixels such as 1600x900, not {options.size!r}.")
    job = api.checked_render(
        options.out, options.blend, (size[1], size[2]), options.samples, options.view
    )
    world = _world(options, bar, 0.1, BYTES_PER_SAMPLE["render"], MapFolder(job[0].parent))
    bar.show("rendering", 0.1)
    with _without_blenders_log():
        import bpy

        from .scene.shot.render import render_world

        bpy.ops.wm.read_factory_settings(use_empty=True)
        render_world(world, bpy.context.scene, *job)
    return _report(world, options)


def _export(options: argparse.Namespace, bar: ProgressBar) -> str:
    own = {key: value for key, value in _assignments(options).items() if is_export_key(key)}
    settings, folder = export_settings(options.target, own), user_path(options.out)
    check_export(settings, folder)
    check = partial(check_planned_export, settings, folder)
    world = None
    if options.recipe is not None and options.box is None and not checked_zoom(options.zoom):
        world = stored_large_world(options.recipe, _recipe(options))
    world = world or _world(options, bar, 0.4, 0, MapFolder(folder), check)
    if note := export_world(world, settings, folder, progress=bar.between(0.4, 1)):
        bar.say(note)
    return _report(world, options)


def _execute(options: argparse.Namespace) -> None:
    if options.command == "presets":
        presets = api.list_presets()
        for name, description in presets.items():
            print(f"{name:{max(map(len, presets))}}  {description}")
        return
    if options.command == "save-preset":
        recipe, text = _recipe(options), options.description
        print(
            f"Wrote {api.save_preset(recipe, options.name, description=text, folder=options.out)}"
        )
        return
    command = {"generate": _generate, "render": _render, "export": _export}[options.command]
    with (
        closing(ProgressBar(sys.stderr)) as bar,
        on_first_compile(lambda: bar.say(FIRST_RUN_NOTICE)),
        reading_once(),
    ):
        report = command(options, bar)
    print(report)


def main(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status."""
    try:
        if arguments and not arguments[0].startswith("-") and arguments[0] not in _COMMANDS:
            raise unknown_name_error("command", arguments[0], _COMMANDS)
        _execute(_parser().parse_args(arguments))
    except OrogenError as error:
        print(f"orogen: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print(f"orogen: {OUT_OF_MEMORY}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def run() -> NoReturn:
    # A path may hold letters that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Like Ctrl+C, so that what is half written is cleared away.
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and nohup ignores it.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    sys.exit(main(sys.argv[1:]))
