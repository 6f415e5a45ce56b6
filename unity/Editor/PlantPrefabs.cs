using System;
using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels.Editor
{
    internal static class PlantPrefabs
    {
        /// <summary>Return a prefab for each prototype. Terrain turns only trees that have a LODGroup.</summary>
        public static GameObject[] Build(Manifest level, AssetLayout layout, Models models)
        {
            Assets.SavePrefabs("Making plants", level.Prototypes, layout.Prototype, (root, prototype) =>
            {
                models.ShowLods(root, prototype.Lods, prototype.Distances);
                if (prototype.TrunkRadius > 0) AddTrunk(root, prototype);
            });
            return Array.ConvertAll(level.Prototypes, prototype => Assets.Load<GameObject>(layout.Prototype(prototype)));
        }

        static void AddTrunk(GameObject root, PrototypeEntry prototype)
        {
            var capsule = root.AddComponent<CapsuleCollider>();
            capsule.radius = (float)prototype.TrunkRadius;
            // Its round foot is buried, and so is as much of a flat rock's as keeps the top in place.
            capsule.height = Mathf.Max((float)prototype.TrunkHeight + capsule.radius, 2 * capsule.radius);
            capsule.center = new Vector3(0, (float)prototype.TrunkHeight - capsule.height / 2, 0);
        }
    }
}
