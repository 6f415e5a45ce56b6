"""Towns, spawners, dungeons, gates and keys."""
