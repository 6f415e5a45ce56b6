using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels.Editor
{
    /// <summary>A prefab for each model of a building, a gate, a bridge or the like.</summary>
    internal static class ObjectPrefabs
    {
        public static void Build(Manifest level, AssetLayout layout, ImportedFiles imported, Models models) =>
            Assets.SavePrefabs("Making objects", level.Models, layout.Model, (root, model) =>
            {
                models.ShowLods(root, model.Lods, model.Distances);
                foreach (var mesh in model.Colliders) root.AddComponent<MeshCollider>().sharedMesh = imported.Mesh(mesh);
            });
    }
}
