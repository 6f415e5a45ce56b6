"""Sets of PBR textures, as people download them."""
