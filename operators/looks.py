"""The buttons that change how a terrain is shown, and leave its recipe as it is."""

from collections.abc import Collection

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..generators.core.errors import OrogenError, unknown_name_error
from ..generators.schema.species import SPECIES
from ..generators.views.framing.scenery import VIEW
from ..generators.views.props import PROPS
from ..scene.builders.points.reverting import forget_hand_work
from ..scene.builders.replacing import replace_models
from ..scene.builders.terrain import enter_object_mode, required_terrain
from ..scene.data.parts import find_part, role_of
from ..scene.data.viewport import look_through_camera
from ..scene.edit.sidebar import Owner
from ..scene.edit.transforms import restore_map_space
from ..scene.shot.staging import set_up_shot
from .arguments import SKIP_SAVE
from .error_reporting import SidebarOperator
from .status import STATUS

# The sidebar declares the same properties, and passes their values to the operator.
TAKE = {"name": "Take", "description": "Each finds another viewpoint", "min": 0}
TAKE_OVER = {
    "name": "Take Over",
    "description": "Use Orogen's camera and sky although you have your own",
}
VIEWS = dict(
    zip(
        VIEW.choices,
        (
            "From afar, as suits the world",
            "Over the land to the horizon",
            "At eye level",
            "The whole map, on a plinth",
            "Through an arch",
            "Out of a cave, by the light of a lantern",
        ),
        strict=True,
    )
)


class SetUpShot(SidebarOperator, bpy.types.Operator):
    """Add a sky, a sun, haze and a camera that frames the terrain. Your own stay as they are"""

    bl_idname = "orogen.set_up_shot"
    bl_label = "Set Up Shot"
    needs_terrain = True
    __annotations__ = {
        "view": EnumProperty(
            name=VIEW.label, items=[(v, v.title(), text) for v, text in VIEWS.items()], **SKIP_SAVE
        ),
        "take": IntProperty(**TAKE, **SKIP_SAVE),
        "take_over": BoolProperty(**TAKE_OVER, **SKIP_SAVE),
    }

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        terrain = required_terrain(scene := context.scene)
        enter_object_mode(scene)
        restore_map_space(terrain)
        kept = set_up_shot(scene, terrain, self.view, self.take, self.take_over)
        STATUS.say(f"Still in use: your own {' and '.join(kept)}" if kept else "")
        if "camera" not in kept:
            look_through_camera(context.space_data)


def _model_arguments() -> dict[str, object]:
    return {
        name: StringProperty(name=name.title(), **SKIP_SAVE) for name in ("object", "collection")
    }


def _role_named(what: str, name: str, known: Collection[str]) -> str:
    if (kind := name.strip().lower().replace(" ", "_")) not in known:
        raise unknown_name_error(what, name, known)
    return role_of(kind)


def _chosen(operator: bpy.types.Operator, kind: str) -> bpy.types.ID | None:
    blocks, name = getattr(bpy.data, f"{kind}s"), getattr(operator, kind)
    if name and name not in blocks:
        raise unknown_name_error(kind, name, blocks.keys())
    return blocks.get(name)


def _replace(operator: bpy.types.Operator, scene: bpy.types.Scene, role: str) -> None:
    model, members = _chosen(operator, "object"), _chosen(operator, "collection")
    replace_models(scene, required_terrain(scene), role, model, members)


class ReplaceSpecies(SidebarOperator, bpy.types.Operator):
    """Draw an object or the members of a collection in a species' place. With neither, go back"""

    bl_idname = "orogen.replace_species"
    bl_label = "Use Orogen's Models"
    __annotations__ = {"species": StringProperty(name="Species", **SKIP_SAVE), **_model_arguments()}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        _replace(self, context.scene, _role_named("species", self.species, SPECIES))


class ReplaceProp(SidebarOperator, bpy.types.Operator):
    """Draw an object or the members of a collection for a kind of site. With neither, go back"""

    bl_idname = "orogen.replace_prop"
    bl_label = "Use Orogen's Models"
    __annotations__ = {"kind": StringProperty(name="Kind", **SKIP_SAVE), **_model_arguments()}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        scene, role = context.scene, _role_named("kind of prop", self.kind, PROPS)
        if not find_part(scene, required_terrain(scene), role):
            raise OrogenError(f"This terrain has no {role} to replace. Generate a world with one.")
        _replace(self, scene, role)


class RevertPoints(SidebarOperator, bpy.types.Operator):
    """Take back all that you moved, added or deleted of this terrain's plants and props"""

    bl_idname = "orogen.revert_points"
    bl_label = "Revert Plants and Props"
    needs_terrain = True

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        terrain = required_terrain(context.scene)
        enter_object_mode(context.scene)
        restore_map_space(terrain)
        forget_hand_work(context.scene, terrain)
        try:
            bpy.ops.orogen.generate("INVOKE_DEFAULT" if self.options.is_invoke else "EXEC_DEFAULT")
        except RuntimeError:
            # Generate has shown why. Cancelling would leave the change without an undo step.
            self.report({"ERROR"}, STATUS.message)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)
