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
exec(source.replace("import TEMPERATURE\\n", f"import TEMPERATURE\\n{line}"), vars(stages))

from orogen.cli import main
options = ["--resolution", "33", "--set", "permafrost.limit_c=12", "--out"]
assert main(["generate", *options, str(folder / "world")]) == 0
assert main(["export", "--target", "maps", *options, str(folder / "maps")]) == 0
for path, text in runpy.run_path(sys.argv[3])["PAGES"].items():
    (folder / path.name).write_text(text(), encoding="utf-8")

import bpy, orogen
orogen.register()
scene = bpy.context.scene
scene.orogen.permafrost.limit_c = 12
bpy.ops.orogen.generate(resolution=33)
scene.orogen_view.overlay = "permafrost"
mesh = bpy.data.objects["Orogen Terrain"].data
values = [each.value for each in mesh.attributes["orogen_permafrost"].data]
print(bpy.types.OROGEN_PT_permafrost.bl_label, mesh["orogen_legend"], sum(values), flush=True)
"""


def test_one_file_and_one_line_add_a_stage_everywhere(tmp_path):
    page = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    module, line = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "permafrost.py").write_text(module, encoding="utf-8")
    printed = run_python(SCRIPT, tmp_path, line, ROOT / "tools/write_reference.py")
    frozen = np.load(tmp_path / "world/fields/permafrost.npy")
    assert 0 < frozen.mean() < 1
    assert (tmp_path / "maps/permafrost.png").is_file()
    for name, row in (("settings", "`permafrost.limit_c`"), ("fields", "never thaws")):
        assert row in (tmp_path / f"{name}.md").read_text(encoding="utf-8")
    shown = re.search(r'Permafrost \["Permafrost", .*\] (\S+)', printed)
    np.testing.assert_allclose(float(shown[1]), frozen.sum(), rtol=1e-4)
