"""The stages that cover the land: biomes, colours and plants."""
