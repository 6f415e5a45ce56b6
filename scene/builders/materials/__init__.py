"""Materials for Cycles and EEVEE, made of the meshes' attributes and of noise."""
