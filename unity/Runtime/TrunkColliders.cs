using System.Collections.Generic;
using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>Instanced plants are no objects, so a pool of colliders stands in for those near the viewer.</summary>
    internal sealed class TrunkColliders
    {
        const float Radius = 40;

        readonly Trunks trunks;
        readonly Transform root;
        readonly List<CapsuleCollider> pool = new List<CapsuleCollider>();

        public TrunkColliders(LevelData level, ChunkStage stage) =>
            (trunks, root) = (new Trunks(level, stage), stage.Root);

        public void Update(Vector3 place)
        {
            trunks.Follow(place, Radius);
            if (!trunks.IsStale) return;
            int used = 0;
            foreach (var (middle, radius, height) in trunks.Collect(withTrees: false))
            {
                if (used == pool.Count) pool.Add(NewCapsule());
                var capsule = pool[used++];
                capsule.transform.position = middle;
                (capsule.radius, capsule.height, capsule.enabled) = (radius, height, true);
            }
            for (int i = used; i < pool.Count; i++) pool[i].enabled = false;
            Physics.SyncTransforms();
        }

        CapsuleCollider NewCapsule()
        {
            var holder = new GameObject("Trunk");
            holder.transform.SetParent(root, false);
            return holder.AddComponent<CapsuleCollider>();
        }
    }
}
