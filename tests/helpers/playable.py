"""Measures a playable world from its fields and features alone, as another program would.

The benchmark of many seeds uses these too.
"""

import numpy as np
from scipy import ndimage, sparse
from scipy.interpolate import LinearNDInterpolator
from scipy.sparse.csgraph import connected_components

import orogen
from orogen.generators.gameplay.paths.stage import PATH_STAGE


def made(preset="rpg-world", resolution=257, seed=None, **settings):
    """Return a world, without plants unless they are asked for, and its features."""
    settings = {"scatter.limit": 0, **settings}
    world = orogen.generate(preset, resolution=resolution, seed=seed, settings=settings)
    return world, world.features


def sites(features, *kinds):
    return [site for site in features["sites"] if site["kind"] in kinds]


def cell_of(world, position):
    return round(position[1] / world.cell_m), round(position[0] / world.cell_m)


def offsets(world, steps):
    """Return steps of x and y as the shortest way, which may cross an edge that wraps."""
    return np.stack(world.period.shortest(steps[..., 0], steps[..., 1]), axis=-1)


def apart(world, one, other):
    steps = np.asarray(one)[..., :2] - np.asarray(other)[..., :2]
    return np.linalg.norm(offsets(world, steps), axis=-1)


def structures(features):
    viaducts = [each for each in features.get("crossings", []) if each["kind"] == "viaduct"]
    return features.get("tunnels", []) + viaducts


def passages(world, features):
    """Return the cells before both ends of each tunnel and viaduct, and of each row of them."""
    found, height = [], world.fields["height"]
    built = structures(features)
    for number in {each["path"] for each in built}:
        points = np.array(features["paths"][number]["points"])
        cells = [cell_of(world, point) for point in points]
        is_buried = np.array([height[e] for e in cells]) - points[:, 2] > 2 + world.cell_m / 4
        is_built = on_bridges(world, {"tunnels": built}, points)
        is_hidden = is_buried | ~world.fields["walkable"][tuple(np.transpose(cells))].astype(bool)
        runs = ndimage.label(ndimage.binary_propagation(is_built, mask=is_built | is_hidden))[0]
        for (run,) in ndimage.find_objects(runs):
            found.append((cells[max(run.start - 1, 0)], cells[min(run.stop, len(cells) - 1)]))
    return found


def pieces(world, inside, passages=()):
    """Number the areas within which one can step north, south, east and west, or take passages."""
    labels, count = ndimage.label(inside)
    lines = zip((labels, labels.T), world.period.wrap, strict=True)
    twins = np.hstack([np.zeros((2, 1), int), *(each[[0, -1]] for each, wraps in lines if wraps)])
    twins = np.hstack([twins, *([[labels[one]], [labels[other]]] for one, other in passages)])
    twins = twins[:, twins.all(axis=0)]
    links = sparse.coo_matrix((np.ones(twins.shape[1]), tuple(twins)), (count + 1,) * 2)
    return connected_components(links, directed=False)[1][labels]


def unreachable(world, features):
    labels = pieces(world, world.fields["walkable"], passages(world, features))
    own = labels[cell_of(world, features["sites"][0]["position"])]
    return [e for e in features["sites"] if not own or labels[cell_of(world, e["position"])] != own]


def ground(world, points):
    if world.low_poly:
        vertices = world.arrays["mesh.vertices"].astype(float)
        return LinearNDInterpolator(vertices[:, :2], vertices[:, 2])(points[:, :2])
    at = points[:, 1::-1].T / world.cell_m
    return ndimage.map_coordinates(
        world.fields["height"].astype(float), at, order=1, mode="nearest"
    )


def on_bridges(world, features, points):
    """Tell which points lie on a bridge or a viaduct, or in a tunnel."""
    found = np.zeros(len(points), bool)
    reach_m = max(world.recipe["paths.width_m"] / 2, 0.6 * world.cell_m) + 0.01
    for crossing in features.get("crossings", []) + features.get("tunnels", []):
        if crossing["kind"] != "ford":
            found |= apart(world, points[:, None], crossing["points"]).min(axis=1) < reach_m
    return found


def steepest(world, features):
    """Return the steepest step of any path: on the final heights, or on a bridge's deck."""
    grades = [0.0]
    lines = [np.array(path["points"]) for path in features["paths"]]
    heights = ground(world, np.vstack([np.zeros((1, 3)), *lines]))[1:]
    for points, under in zip(lines, np.split(heights, np.cumsum([*map(len, lines)])), strict=False):
        runs = apart(world, points[1:], points[:-1])
        decks = on_bridges(world, features, points)
        on_land = abs(np.diff(under)) * ~(decks[1:] | decks[:-1])
        grades.append(np.nanmax(np.maximum(on_land, abs(np.diff(points[:, 2]))) / runs))
    return max(grades)


def play(world, features):
    """Yield the locks that are still shut and the ground within reach, as keys are picked up."""
    y, x = np.indices(world.grid.shape) * world.cell_m
    doors = {}
    for gate in sites(features, "gate"):
        bearing = np.radians(gate["yaw_degrees"])
        east, north = world.period.shortest(x - gate["position"][0], y - gate["position"][1])
        ahead = east * np.sin(bearing) + north * np.cos(bearing)
        aside = east * np.cos(bearing) - north * np.sin(bearing)
        door = (abs(ahead) < 0.72 * world.cell_m) & (abs(aside) <= gate["radius_m"])
        doors[gate["lock"]] = doors.get(gate["lock"], False) | door
    while True:
        inside = world.fields["walkable"] & ~np.any([*doors.values()], axis=0)
        labels = pieces(world, inside, passages(world, features))
        reached = labels == labels[cell_of(world, features["sites"][0]["position"])]
        yield set(doors), reached
        keys = {e["lock"] for e in sites(features, "key") if reached[cell_of(world, e["position"])]}
        if not keys & set(doors):
            return
        doors = {lock: door for lock, door in doors.items() if lock not in keys}


def keys_come_first(world, features):
    return not [shut for shut, _ in play(world, features)][-1]


def locks_hold(world, features):
    """Tell whether no region's meeting place can be reached while its lock is shut."""
    return not any(
        region["lock"] in shut and reached[cell_of(world, region["position"])]
        for shut, reached in play(world, features)
        for region in features.get("regions", [])
    )


def homes(world, features):
    """Return each faction's land, watered land and resources, counted on the world's samples."""
    fields, wrap = world.fields, world.period.wrap
    land = wrap.open((fields["reachable"] > 0) & (fields["water_depth"] == 0))
    from_water = wrap.around(ndimage.distance_transform_edt, wrap.open(fields["water_kind"] < 2))
    places = np.stack(np.indices(land.shape)[::-1], axis=-1) * world.cell_m
    nodes = np.array([e["position"] for e in sites(features, "resource", "herd")]).reshape(-1, 3)
    found = []
    for start in (each for each in features["sites"] if "faction" in each):
        own = land & (apart(world, places, start["position"]) <= start["home_m"])
        watered = (
            own
            & (fields["water_kind"] > 1).any()
            & (from_water * world.cell_m <= max(start["home_m"] / 4, world.cell_m))
        )
        resources = (apart(world, nodes, start["position"]) <= start["home_m"]).sum()
        found.append((own.sum() * world.cell_m**2, watered.sum() * world.cell_m**2, resources))
    return np.array(found)


def unfairness(measures):
    """Return the largest share by which one home exceeds another, in any measure."""
    measures = measures[:, measures.any(axis=0)]
    return float((measures.max(axis=0) / measures.min(axis=0).clip(1e-9)).max() - 1)


def made_with_earthworks(preset, **choices):
    """Return a world, and how far its towns and paths raised each sample, in metres."""
    changes, run = [], PATH_STAGE.run

    def measured(*arguments):
        found = run(*arguments)
        changes.append(found["height"] - arguments[-1]["height"])
        return found

    object.__setattr__(PATH_STAGE, "run", measured)
    try:
        return orogen.generate(preset, cache=None, **choices), changes[-1]
    finally:
        object.__setattr__(PATH_STAGE, "run", run)
