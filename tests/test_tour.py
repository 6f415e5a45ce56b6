"""The stage that docs/development.md shows appears wherever that page says."""

import re

import numpy as np
from support import ROOT, run_python

# Loads the page's file and line into a fresh Python, so that the checkout stays as it is.
SCRIPT = """
import runpy, sys, types
from pathlib import Path
import orogen.generators.pipeline as pipeline, orogen.generators.terrain as terrain

folder, line = Path(sys.argv[1]), sys.argv[2]
terrain.__path__.append(str(folder))
source = Path(pipeline.__path__[0], "stages.py").read_text(encoding="utf-8")
stages = sys.modules[f"{pipeline.__name__}.stages"] = types.ModuleType("stages")
stages.__package__ = pipeline.__name__
exec(source.replace("import DUNES\\n", f"import DUNES\\n{line}"), vars(stages))

from orogen.cli import main
options = ["--resolution", "33", "--set", "karst.depth_m=15", "--out"]
assert main(["generate", *options, str(folder / "world")]) == 0
assert main(["export", "--target", "maps", *options, str(folder / "maps")]) == 0
for path, text in runpy.run_path(sys.argv[3])["PAGES"].items():
    (folder / path.name).write_text(text(), encoding="utf-8")

import bpy, orogen
orogen.register()
scene = bpy.context.scene
scene.orogen.karst.depth_m = 15
bpy.ops.orogen.generate(resolution=33)
scene.orogen_view.overlay = "doline"
mesh = bpy.data.objects["Orogen Terrain"].data
values = [each.value for each in mesh.attributes["orogen_doline"].data]
print(bpy.types.OROGEN_PT_karst.bl_label, mesh["orogen_legend"], sum(values), flush=True)
"""


def test_one_file_and_one_line_add_a_stage_everywhere(tmp_path):
    page = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    module, line = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "karst.py").write_text(module, encoding="utf-8")
    printed = run_python(SCRIPT, tmp_path, line, ROOT / "tools/write_reference.py")
    dolines = np.load(tmp_path / "world/fields/doline.npy")
    assert 0 < dolines.mean() < 1
    assert (tmp_path / "maps/doline.png").is_file()
    for name, row in (("settings", "`karst.depth_m`"), ("fields", "lies in a doline")):
        assert row in (tmp_path / f"{name}.md").read_text(encoding="utf-8")
    shown = re.search(r'Karst \["Doline", .*\] (\S+)', printed)
    # An attribute without a unit has steps of 1/64.
    np.testing.assert_allclose(float(shown[1]), np.rint(64 * dolines).sum() / 64, rtol=1e-4)
