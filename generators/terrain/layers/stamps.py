"""Layers that lie around one place: brushes, and ready-made landforms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...algorithms.noise.simplex import simplex
from ...core import portable
from ...core.grid import smoothstep
from ...core.settings import choice, degrees, metres, number
from .layer import Layer, LayerInput, Patch, height_setting, width_setting, with_default

_ON_OBJECT = {"captured": True}


@dataclass(frozen=True)
class Spot:
    """The local coordinates of the samples around a placed layer, whose rim is at radius 1."""

    u: np.ndarray
    v: np.ndarray
    seed: int

    @cached_property
    def distance(self) -> np.ndarray:
        return np.sqrt(self.u * self.u + self.v * self.v)

    def noise(self, stream: int, scale: float, octaves: int = 1) -> np.ndarray:
        """Return noise that moves, turns and grows with the layer."""
        return simplex(self.u, self.v, self.seed ^ stream, scale, octaves)

    def furrows(self, stream: int, count: float) -> np.ndarray:
        """Return 0 along about `count` lines that run outward, and 1 between them."""
        distance = self.distance + np.float32(1e-6)
        outward = (1 + np.float32(0.25) * distance) / distance
        bends = 0.02 * self.noise(stream + 1, 0.3, 3)
        u, v = (self.u + bends) * outward, (self.v + bends) * outward
        return portable.tanh(abs(simplex(u, v, self.seed ^ stream, 9 / count, 2)))


@dataclass(frozen=True)
class Placed(Layer):
    """A layer with a position, a radius and a rotation, which an object in Blender controls."""

    handmade = True

    erosion: str = with_default("erosion", "light")
    x_m: float = metres(0, -1e7, 1e7, "East", "Its place, from the map's middle", **_ON_OBJECT)
    y_m: float = metres(0, -1e7, 1e7, "North", "Its place, from the map's middle", **_ON_OBJECT)
    radius_m: float = width_setting(600, "Radius", "How far it reaches", **_ON_OBJECT)
    stretch: float = number(1, 0.01, 100, "Stretch", "Its length against its width", **_ON_OBJECT)
    turn_degrees: float = degrees(0, -360, 360, "Turn", "Anticlockwise from above", **_ON_OBJECT)
    height_m: float = height_setting(
        150, "Height", "How far it raises or lowers the land", **_ON_OBJECT
    )

    @property
    def has_footprint(self) -> bool:
        return True

    def form(self, spot: Spot, under: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the heights in metres and the opacity. `under` holds the existing heights."""
        raise NotImplementedError

    def lay(self, ground: LayerInput) -> Patch | None:
        (x, y), reach_m = ground.grid.axes_m(), self.radius_m * max(self.stretch, 1)
        east, north = ground.grid.shortest(x - np.float32(self.x_m), y - np.float32(self.y_m))
        window = np.ix_(abs(north) <= reach_m, abs(east) <= reach_m)
        turn = portable.cis(-np.radians(self.turn_degrees)) / self.radius_m
        place = portable.multiply(east[window[1]] + 1j * north[window[0]], turn)
        spot = Spot(place.real.copy(), place.imag / np.float32(self.stretch), ground.seed)
        if not (spot.distance < 1).any():
            return None
        heights, cover = self.form(spot, ground.height[window])
        # On a wrapping map, fade a layer that is wider than the map before it overlaps itself.
        sides_m = ground.grid.length_m, ground.grid.width_m
        for wraps, side_m, offset, index in zip(
            ground.grid.wrap, sides_m, (north, east), window, strict=True
        ):
            if wraps and reach_m > side_m / 2:
                cover = cover * smoothstep(0.5 * side_m, 0.3 * side_m, abs(offset[index]))
        return Patch(heights, cover, window)


@dataclass(frozen=True)
class Brush(Placed):
    """Raises, lowers or levels the land within a circle"""

    kind = "brush"

    profile: str = choice(
        ("round", "flat"), "Profile", "Round weakens toward its rim, and flat does not"
    )
    rim: float = number(
        0.15,
        0,
        1,
        "Soft Rim",
        "The share of its radius over which it fades",
        only_if=(("profile", "flat"),),
    )
    level_m: float = height_setting(
        100, "Level", "The height that the blend Set levels to", **_ON_OBJECT
    )

    def form(self, spot: Spot, under: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distance = spot.distance
        level_m = {
            "set": self.level_m,
            "elevate": float(under[distance < 1].min()) + self.height_m,
            "lower": float(under[distance < 1].max()) - self.height_m,
        }.get(self.blend, self.height_m)
        full = 0 if self.profile == "round" else 1 - max(self.rim, 1e-4)
        return np.full_like(under, level_m), smoothstep(1, full, distance)


@dataclass(frozen=True)
class Stamp(Placed):
    """A landform with a radial profile, and an outline that noise makes irregular."""

    roughness: float = number(0.5, 0, 1, "Roughness", "How far it departs from a regular form")

    def relief(self, spot: Spot, distance: np.ndarray) -> np.ndarray:
        """Return the profile in units of `height_m`.

        `distance` is the noise-perturbed radius, from 0 at the centre to 1 at the rim.
        """
        raise NotImplementedError

    def form(self, spot: Spot, under: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        uneven = np.float32(0.3 * self.roughness) * (1 + portable.tanh(0.7 * spot.noise(1, 0.8, 5)))
        distance = np.minimum(spot.distance * (1 + uneven), 1)
        heights = np.float32(self.height_m) * self.relief(spot, distance)
        if self.blend not in ("add", "subtract"):
            heights += portable.mean(under, weights=np.maximum(1 - spot.distance, 0))
        return heights, smoothstep(1, 0.7, distance)


@dataclass(frozen=True)
class Mountain(Stamp):
    """A peak with ridges"""

    kind = "mountain"
    shape_retention = 0.6

    radius_m: float = with_default("radius_m", 1000, Placed)
    height_m: float = with_default("height_m", 450, Placed)

    def relief(self, spot: Spot, distance: np.ndarray) -> np.ndarray:
        valleys = spot.furrows(2, 6) * smoothstep(0, 0.35, distance)
        crags = portable.tanh(abs(spot.noise(4, 0.4, 3))) * smoothstep(0, 0.2, distance)
        rough = np.float32(self.roughness)
        return portable.power(1 - distance, 1.15) * (1 - rough * (0.65 * valleys + 0.2 * crags))


@dataclass(frozen=True)
class Volcano(Stamp):
    """A furrowed cone with a crater"""

    kind = "volcano"

    radius_m: float = with_default("radius_m", 1200, Placed)
    height_m: float = with_default("height_m", 450, Placed)
    blend: str = with_default("blend", "elevate")
    crater: float = number(0.16, 0, 0.7, "Crater", "The crater's share of the radius")

    def relief(self, spot: Spot, distance: np.ndarray) -> np.ndarray:
        crater = np.float32(max(self.crater, 1e-4))
        down = np.maximum(distance - crater, 0) / (np.float32(1) - crater)
        furrows = (1 - spot.furrows(2, 26)) * smoothstep(-0.05, 0.3, down)
        rough = np.float32(self.roughness)
        cone = portable.power(1 - down, 1.8) * (1 - rough * np.float32(0.12) * furrows)
        cone *= 1 - rough * np.float32(0.06) * (1 + portable.tanh(spot.noise(4, 0.4, 2)))
        bowl = 1 - smoothstep(0.3, 1.4, distance / crater) / smoothstep(
            0.3, 1.4, np.ones(1, np.float32)
        )
        return cone - min(1.6 * self.crater, 0.6) * np.maximum(bowl, 0)


@dataclass(frozen=True)
class Crater(Stamp):
    """An impact's bowl within a raised rim"""

    kind = "crater"

    blend: str = with_default("blend", "set")
    height_m: float = with_default("height_m", 110, Placed)

    def relief(self, spot: Spot, distance: np.ndarray) -> np.ndarray:
        # Ejecta thin with the cube of the distance (McGetchin, Settle and Head 1973).
        rim, reach = 0.33, distance * np.float32(2)
        rough = np.float32(self.roughness)
        bowl = np.maximum(reach * reach * np.sqrt(reach), np.float32(0.12)) - (1 - rim)
        ejecta = (
            rim * (portable.power(np.maximum(reach, 1), -3) - np.float32(0.125)) / np.float32(0.875)
        )
        rubble = rough * (0.04 * spot.noise(4, 0.3, 4) - 0.08 * spot.furrows(2, 30))
        return np.minimum(bowl, ejecta) + rubble * smoothstep(0.3, 1, reach) * (1 - distance)


@dataclass(frozen=True)
class Plateau(Stamp):
    """A level top, with cliffs above slopes of scree"""

    kind = "plateau"

    blend: str = with_default("blend", "elevate")
    radius_m: float = with_default("radius_m", 900, Placed)

    def relief(self, spot: Spot, distance: np.ndarray) -> np.ndarray:
        notches = np.float32(0.1 * self.roughness) * (1 - portable.tanh(abs(spot.noise(2, 0.4, 4))))
        distance = np.minimum(distance + notches, 1)
        scree = portable.power(np.minimum((1 - distance) / np.float32(0.3), 1), 1.5)
        return np.float32(0.5) * (scree + smoothstep(0.72, 0.64, distance))
