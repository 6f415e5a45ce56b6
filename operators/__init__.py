"""Blender operators. The worker imports this package too, so this file must not import bpy."""
