"""The order of the stages, and the runner that turns a recipe into a world."""
