"""The names under which a terrain's meshes and curves are archived, until a base replaces them.

Positions are in metres from the middle of the map.
"""

from ....generators.schema.play_tables import Lines
from ....generators.views.lines import WAYS

# The key of the archive's header that marks it as remains. Its value holds these keys: `grid`
# (rows, columns and cell), `has_sea`, `labels`, `passages`, and `strokes`, the sidebar's sculpting.
REMAINS = "remains"
# Meshes. Each has the arrays `MESH.points` and `MESH.triangles`, and `MESH.NAME` for an attribute.
# Land that is still a whole lattice has no triangles.
LAND, WATER, CAVES, NAVIGATION = "land", "water", "caves", "navigation"
# `props.KIND` holds rows of `POSES`, and `plants.SPECIES` rows of x, y, z, yaw and scale.
PROPS, PLANTS = "props", "plants"
# The bytes of the colour map's PNG file, which vertex paint does not change.
TEXTURE = "texture"
# The kinds of line that cannot be worked out from the maps.
CURVES = (*WAYS, "migration")


def curves_of(kind: str) -> Lines:
    """Return the table that holds the splines of one kind of line."""
    return Lines(f"lines.{kind}", "length width_m year", "Splines")
