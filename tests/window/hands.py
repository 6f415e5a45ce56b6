"""What a user does in Blender's window, as simulated events."""

import time
from importlib import import_module
from math import inf, radians
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler
from PIL import ImageGrab

PACKAGE = "bl_ext.user_default.orogen"
SCREENSHOTS = Path(__file__).parent.parent.parent / "build" / "screenshots"
# In pixels: half of a row, and the tabs at the sidebar's right.
_STEP, _TABS = 10, 22


def own(module):
    return import_module(f"{PACKAGE}.{module}")


def status():
    return own("operators.status").STATUS


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(each for each in window().screen.areas if each.type == "VIEW_3D")


def region(kind="UI"):
    return next(each for each in viewport().regions if each.type == kind)


def in_region(kind="WINDOW"):
    return bpy.context.temp_override(window=window(), area=viewport(), region=region(kind))


def turns(count=3):
    for _ in range(count):
        yield


def until(condition, seconds=120):
    """Wait, and return how long that took."""
    started = time.perf_counter()
    while not condition():
        assert time.perf_counter() - started < seconds, f"Waited in vain. {status()}"
        yield
    return time.perf_counter() - started


def is_idle():
    followers = own("operators.previewing").PREVIEW, own("operators.detailing").BOXES
    return not status().running and not any(each.is_busy for each in followers)


def settle(seconds=600):
    yield from turns()
    yield from until(is_idle, seconds)
    yield from turns()


def start_afresh():
    if PACKAGE not in bpy.context.preferences.addons:
        bpy.ops.preferences.addon_enable(module=PACKAGE)
    with bpy.context.temp_override(window=window()):
        bpy.ops.wm.read_homefile(use_splash=False)
    yield from turns()
    bpy.context.preferences.system.viewport_aa = "OFF"
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    viewport().spaces.active.show_region_ui = True
    yield from until(lambda: region().width > 100)
    yield from turns(30)
    region().active_panel_category = "Orogen"
    region().tag_redraw()
    yield from point_at_viewport()
    push_undo()


def push_undo():
    with in_region():
        bpy.ops.ed.undo_push()


_pointer = [0, 0]


def _send(kind, value, **more):
    window().event_simulate(kind, value, x=_pointer[0], y=_pointer[1], **more)


def move(x, y):
    _pointer[:] = round(x), round(y)
    _send("MOUSEMOVE", "NOTHING")
    yield from turns(2)


def point_at_viewport():
    main = region("WINDOW")
    yield from move(main.x + main.width / 3, main.y + main.height / 2)


def press(key, wait=True, **modifiers):
    _send(key, "PRESS", **modifiers)
    _send(key, "RELEASE", **modifiers)
    yield from turns(2 * wait)


def _under_pointer():
    """Return the call of the button under the pointer, or its property's path and index."""
    with in_region("UI"):
        if found := bpy.context.property:
            return f"{found[1]}[{found[2]}]"
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
    return ""


def _heights():
    return range(region().y + region().height - _STEP, region().y, -_STEP)


_last_seen = {}


def point_at(wanted, from_right=None):
    """Move down the sidebar until the pointer is on a button whose call or path has this text."""
    side = region()
    x = side.x + (side.width / 3 if from_right is None else side.width - _TABS - from_right)
    for y in (*_last_seen.get(wanted, ()), *_heights()):
        yield from move(x, y)
        if wanted in _under_pointer():
            _last_seen[wanted] = [y]
            return
    raise AssertionError(f"The sidebar shows no {wanted}")


def click(wanted, from_right=None):
    yield from point_at(wanted, from_right)
    yield from press("LEFTMOUSE")


def drag(wanted, pixels, steps=8):
    yield from point_at(wanted)
    x, y = _pointer
    _send("LEFTMOUSE", "PRESS")
    for step in range(1, steps + 1):
        yield from move(x + pixels * step / steps, y)
    _send("LEFTMOUSE", "RELEASE")
    yield from turns(2)


def _open_panels():
    drawn = set()

    def note(panel, context):
        drawn.add(panel.bl_idname)

    panels = [each for each in own("ui.panels").PANELS if issubclass(each, bpy.types.Panel)]
    for each in panels:
        each.append(note)
    region().tag_redraw()
    yield from turns()
    for each in panels:
        each.remove(note)
    return drawn


def _panels_at_rest():
    """Wait while the panels slide to their new places, which takes 0.3 s by the clock."""
    end = time.perf_counter() + 0.4
    yield from until(lambda: time.perf_counter() > end)
    yield from turns()


def toggle_panel(name, after=""):
    """Click the header of a panel, which only trying can find. It may lie `after` another."""
    # A preview's notice would move the panels in the middle of the search.
    yield from settle()
    wanted = getattr(bpy.types, f"OROGEN_PT_{name}")
    before = yield from _open_panels()
    start = _last_seen[after][0] if after else inf
    for y in (*_last_seen.get(name, ()), *(each for each in _heights()[::2] if each < start)):
        yield from move(region().x + 70, y)
        if _under_pointer():
            continue
        yield from press("LEFTMOUSE")
        changed = before ^ (yield from _open_panels())
        # A parent hides its children, and that is not the click that is wanted.
        if wanted.bl_idname in changed and getattr(wanted, "bl_parent_id", "") not in changed:
            _last_seen[name] = [y]
            yield from _panels_at_rest()
            return
        if changed:
            yield from _panels_at_rest()
            yield from press("LEFTMOUSE")
            yield from _panels_at_rest()
    raise AssertionError(f"The sidebar has no panel {name}")


def show_only(name):
    """Open one of the main panels, and close the others."""
    drawn, order = (yield from _open_panels()), [f"main_{e}" for e in own("ui.panels").MAIN]
    wanted, after = f"main_{name}", ""
    for each in (e for e in order if f"OROGEN_PT_{e}" in drawn and e != wanted):
        yield from toggle_panel(each)
        after = each if order.index(each) < order.index(wanted) else after
    if f"OROGEN_PT_{wanted}" not in drawn:
        yield from toggle_panel(wanted, after)


def type_into(wanted, text, from_right=None):
    yield from click(wanted, from_right)
    yield from press("A", ctrl=True)
    for letter in str(text):
        _send("A", "PRESS", unicode=letter)
        _send("A", "RELEASE")
    yield from press("RET")


def pick_from_menu(button, row, from_right=None):
    """Open a button's menu, and choose its row with this index."""
    yield from click(button, from_right)
    yield from turns()
    for key in ("HOME", *["DOWN_ARROW"] * row, "RET"):
        yield from press(key)


def look_at(place, distance_m, bearing_degrees=0, tilt_degrees=55):
    """Turn the viewport, as the middle mouse button would."""
    view = viewport().spaces.active.region_3d
    view.view_perspective, view.view_location, view.view_distance = "PERSP", place, distance_m
    view.view_rotation = Euler(
        (radians(tilt_degrees), 0, -radians(bearing_degrees))
    ).to_quaternion()
    yield from turns()


def click_on_land(x_m, y_m):
    terrain = own("scene.builders.terrain").find_terrain(bpy.context.scene)
    (z_m,) = own("scene.edit.handles").ground_heights(terrain, [(x_m, y_m)])
    main = region("WINDOW")
    x, y = location_3d_to_region_2d(main, main.data, (x_m, y_m, z_m))
    yield from move(main.x + x, main.y + y)
    yield from press("LEFTMOUSE")


def place(kind, *places):
    """Press the button of a kind in the open panel, and click on the land."""
    kinds = next(each for each in own("ui.things").KINDS_BY_PANEL.values() if kind in each)
    from_right = (region().width - _TABS) * (1 - (kinds.index(kind) + 0.5) / len(kinds))
    yield from click(f"place(kind='{kind}')", from_right)
    for each in places:
        yield from click_on_land(*each)
    if len(places) > 1:
        yield from press("RET")


def screenshot(name):
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    viewport().tag_redraw()
    yield from turns(6)
    # Blender's own screenshot is black under software rendering.
    ImageGrab.grab().save(SCREENSHOTS / f"{name}.png")
