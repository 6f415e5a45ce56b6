using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>
    /// Moves a wrapping level's objects to their repeat nearest the viewer. Copies would not share a game's changes.
    /// </summary>
    internal sealed class RoamingObjects
    {
        // In metres that the viewer has gone.
        const float Step = 8;

        readonly ChunkGrid grid;
        readonly Transform[] objects;
        Vector3? last;

        public RoamingObjects(ChunkGrid grid, Transform[] objects) => (this.grid, this.objects) = (grid, objects);

        public void Follow(Vector3 viewer)
        {
            if (!(grid.WrapsX || grid.WrapsZ) || (last is Vector3 before && (viewer - before).magnitude < Step)) return;
            last = viewer;
            bool moved = false;
            foreach (var each in objects)
            {
                // The game may have destroyed it.
                if (each == null) continue;
                var place = each.position;
                var (east, north) = grid.LapsToward(place.x, place.z, viewer.x, viewer.z);
                if (east == 0 && north == 0) continue;
                each.position = place + new Vector3((float)east, 0, (float)north);
                moved = true;
            }
            // After a teleport, a bridge has to be underfoot in this frame.
            if (moved) Physics.SyncTransforms();
        }
    }
}
