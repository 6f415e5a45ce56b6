"""The initial heights, before erosion: from noise, from continents or from a heightmap."""
