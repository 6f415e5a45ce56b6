"""What the buttons do. The worker imports this package too, so it must not import bpy."""
