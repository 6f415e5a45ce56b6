"""The buttons that change how a terrain is shown, and leave its recipe as it is."""

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..generators.core.errors import OrogenError, unknown_name_error
from ..generators.ecology.scatter.entries import slug_of
from ..generators.schema.species import SPECIES
from ..generators.views.framing.scenery import VIEW
from ..generators.views.props import PROPS
from ..scene.builders.plants.own_models import Models, choose_models
from ..scene.builders.points.reverting import forget_hand_work
from ..scene.builders.replacing import replace_models
from ..scene.builders.terrain import enter_object_mode, find_terrain, required_terrain
from ..scene.data.parts import find_part, role_of
from ..scene.data.species_roles import stands
from ..scene.data.viewport import look_through_camera
from ..scene.edit.sidebar import Owner, sidebar_recipe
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


def _chosen(operator: bpy.types.Operator, kind: str) -> bpy.types.ID | None:
    blocks, name = getattr(bpy.data, f"{kind}s"), getattr(operator, kind)
    if name and name not in blocks:
        raise unknown_name_error(kind, name, blocks.keys())
    return blocks.get(name)


class ReplaceSpecies(SidebarOperator, bpy.types.Operator):
    """Draw an object or the members of a collection in a species' place. With neither, go back"""

    bl_idname = "orogen.replace_species"
    bl_label = "Use Orogen's Models"
    __annotations__ = {"species": StringProperty(name="Species", **SKIP_SAVE), **_model_arguments()}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        scene, listed = context.scene, sidebar_recipe(owner).section("species").entries
        terrain = find_terrain(scene) if listed else required_terrain(scene)
        grown = (name for name, _ in stands(scene, terrain)) if terrain else ()
        known = dict.fromkeys((*SPECIES, *grown, *(each.slug for each in listed)))
        if (species := slug_of(self.species)) not in known:
            raise unknown_name_error("species", self.species, known)
        models = Models(_chosen(self, "object"), _chosen(self, "collection"))
        choose_models(scene, terrain, species, models)


class ReplaceProp(SidebarOperator, bpy.types.Operator):
    """Draw an object or the members of a collection for a kind of site. With neither, go back"""

    bl_idname = "orogen.replace_prop"
    bl_label = "Use Orogen's Models"
    __annotations__ = {"kind": StringProperty(name="Kind", **SKIP_SAVE), **_model_arguments()}

    def act(self, context: bpy.types.Context, owner: Owner) -> None:
        if (kind := self.kind.strip().lower().replace(" ", "_")) not in PROPS:
            raise unknown_name_error("kind of prop", self.kind, PROPS)
        scene, role = context.scene, role_of(kind)
        if not find_part(scene, terrain := required_terrain(scene), role):
            raise OrogenError(f"This terrain has no {role} to replace. Generate a world with one.")
        replace_models(scene, terrain, role, _chosen(self, "object"), _chosen(self, "collection"))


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
