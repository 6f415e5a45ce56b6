"""A world prepared for display: meshes, attributes, legends and camera views."""
