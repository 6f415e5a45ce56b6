"""Whatever an artist does, in whatever order, nothing is lost and nothing moves far away."""

from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
import pytest
from editing import add, generate
from handiwork import RED, away, coloured_points, dig, is_open, read, spray, with_bmesh
from local_edits import margin_m
from scipy.spatial import KDTree
from support import vertices
from surfaces import reopened

from orogen.scene.builders.terrain import find_terrain

RADIUS_M = 250
# Each mark gets a place of its own.
PLACES = [(x, y) for x in range(-1875, 1876, 625) for y in range(-1875, 1876, 625)]


@dataclass
class Expected:
    """What the scene must show. Undo takes it back to an earlier one."""

    heights: np.ndarray
    free: list
    # The kind and the place of each piece of hand work.
    marks: list = field(default_factory=list)
    # Since the last Generate: where the land was edited, and whether a setting may have moved it.
    edited: list = field(default_factory=list)
    strokes: list = field(default_factory=list)
    seed: int = 1
    resolution: int = 65


class Artist:
    def __init__(self, blender, folder, random):
        self.blender, self.folder, self.random = blender, folder, random
        generate(blender)
        self.expected = Expected(self.points, random.permutation(PLACES).tolist())
        self._start_history()

    def _start_history(self):
        self.history = []
        self.push()

    def push(self):
        self.blender.ops.ed.undo_push()
        self.history.append(deepcopy(self.expected))

    @property
    def terrain(self):
        return find_terrain(self.blender.context.scene)

    @property
    def points(self):
        return vertices(self.terrain.data)

    @property
    def sidebar(self):
        return self.blender.context.scene.orogen

    @property
    def trees(self):
        return self.blender.data.objects["Orogen Broadleaf"].data

    def _mark(self, kind):
        x, y = self.expected.free.pop()
        self.expected.marks.append((kind, x, y))
        return x, y

    def _near(self, x, y):
        return away(self.points, x, y) < RADIUS_M

    def brush(self):
        handle = add(self.blender, str(self.random.choice(["brush", "crater", "mountain"]))).target
        handle.location.xy, handle.scale = (
            self.random.uniform(-1500, 1500, 2),
            (RADIUS_M, RADIUS_M, 40),
        )
        self.expected.edited.append(handle.location.xy[:])

    def drag(self):
        # An edit that lies on the dragged one changes with it.
        if handles := [each.target for each in self.sidebar.layers if each.target]:
            handles[-1].location.x += 200
            x, y = handles[-1].location.xy
            self.expected.edited += [(x - 200, y), (x, y)]
            self.expected.edited += [e[1:] for e in self.expected.marks if e[0] == "sculpt"]
            self.expected.strokes.clear()

    def sculpt(self):
        (x, y), points = self._mark("sculpt"), self.points
        points[:, 2] += 30 * (1 - away(points, x, y) / RADIUS_M).clip(0)
        self.terrain.data.vertices.foreach_set("co", points.ravel())
        if not self.expected.edited or self.expected.strokes:
            self.expected.strokes.append((x, y))
        self.expected.edited.append((x, y))

    def paint(self):
        x, y = self._mark("paint")
        spray(self.terrain.data, RADIUS_M, x=x, y=y)

    def hole(self):
        x, y = self._mark("hole")
        dig(self.terrain.data, 150, "FACES_ONLY", x, y)

    def group(self):
        x, y = self._mark("group")
        own = np.flatnonzero(self._near(x, y)).tolist()
        self.terrain.vertex_groups.new(name=f"{x} {y}").add(own, 0.5, "REPLACE")

    def attribute(self):
        x, y = self._mark("attribute")
        values = 7 * self._near(x, y).astype(np.float32)
        self.terrain.data.attributes.new(f"at {x} {y}", "FLOAT", "POINT").data.foreach_set(
            "value", values
        )

    def _generated_tree(self):
        taken = [e[1:] for e in self.expected.marks if e[0] == "moved"] or [(1e6, 1e6)]
        places = vertices(self.trees)
        index = int(self.random.choice(np.flatnonzero(KDTree(taken).query(places[:, :2])[0] > 1)))
        self.expected.marks.append(("gone", *places[index, :2].tolist()))
        return index

    def move_tree(self):
        index = self._generated_tree()
        self.trees.vertices[index].co.xy = self._mark("moved")

    def fell_tree(self):
        index = self._generated_tree()
        with_bmesh(self.trees, lambda mesh, _: mesh.verts.remove(list(mesh.verts)[index]))

    def colour(self):
        self.sidebar.colour.greenery = self.random.uniform(0.1, 0.5, 3)

    def seed(self):
        self.sidebar.seed = 3 - self.sidebar.seed

    def resolution(self):
        self.sidebar.resolution = 194 - self.sidebar.resolution

    def pin(self):
        self.sidebar.keep_land = not self.sidebar.keep_land

    def generate(self):
        expected, sidebar = self.expected, self.sidebar
        seed = expected.seed if sidebar.keep_land else sidebar.seed
        # Without the pin, a finer base is made anew once the artist lets go of it.
        is_same = (seed, sidebar.resolution) == (expected.seed, expected.resolution)
        is_same &= (
            sidebar.resolution <= self.terrain["orogen_base"]["resolution"] or sidebar.keep_land
        )
        sculpted, trees = self.points, vertices(self.trees)
        generate(self.blender)
        if is_same:
            reach_m = RADIUS_M + margin_m(5000 / (expected.resolution - 1)) + 80
            edited = KDTree([*expected.edited, (1e6, 1e6)])
            far = edited.query(sculpted[:, :2])[0] > reach_m
            np.testing.assert_array_equal(self.points[far], expected.heights[far])
            old, new = (
                e[edited.query(e[:, :2])[0] > reach_m, :2] for e in (trees, vertices(self.trees))
            )
            np.testing.assert_array_equal(new[np.lexsort(new.T)], old[np.lexsort(old.T)])
            is_exact = self.terrain["orogen_base"]["resolution"] == expected.resolution
            for x, y in expected.strokes * (
                is_exact and len(expected.strokes) == len(expected.edited)
            ):
                near = away(sculpted, x, y) < RADIUS_M - 10
                np.testing.assert_allclose(self.points[near], sculpted[near], atol=0.01)
        expected.heights, expected.edited, expected.strokes = self.points, [], []
        expected.seed, expected.resolution = seed, sidebar.resolution

    def undo(self):
        if len(self.history) > 1:
            self.history.pop()
            self.blender.ops.ed.undo()
            self.expected = deepcopy(self.history[-1])

    def reopen(self):
        reopened(self.blender, self.folder)
        self._start_history()

    def check_marks(self):
        terrain, trees = self.terrain, vertices(self.trees)
        for kind, x, y in self.expected.marks:
            vertex = int(away(self.points, x, y).argmin())
            match kind:
                case "paint":
                    np.testing.assert_allclose(
                        coloured_points(terrain.data)[1][vertex], RED, atol=0.01
                    )
                case "hole":
                    assert is_open(self.blender, terrain, x, y)
                case "group":
                    assert terrain.vertex_groups[f"{x} {y}"].weight(vertex) == pytest.approx(0.5)
                case "attribute":
                    values = read(terrain.data.attributes[f"at {x} {y}"].data, "value")
                    assert values[vertex] == pytest.approx(7)
                    assert not values[away(self.points, x, y) > RADIUS_M + 200].any()
                case "moved" | "gone":
                    assert (away(trees, x, y) < 0.01).sum() == (kind == "moved")


STEPS = [
    *("brush", "drag", "sculpt", "paint", "hole", "group", "attribute", "move_tree", "fell_tree"),
    *("colour", "seed", "resolution", "pin", "undo", "undo", "reopen", *["generate"] * 6),
]


@pytest.mark.parametrize("seed", range(3))
def test_random_work_loses_nothing_and_moves_nothing_far_away(blender, sidebar, tmp_path, seed):
    sidebar.scatter.limit, random = 1500, np.random.default_rng(seed)
    artist = Artist(blender, tmp_path, random)
    for step in (*random.permutation(STEPS), "generate"):
        print(step)
        getattr(artist, step)()
        if step not in ("undo", "reopen"):
            artist.push()
        artist.check_marks()
