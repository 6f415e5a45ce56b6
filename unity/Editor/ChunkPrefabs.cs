using System;
using System.Linq;
using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels.Editor
{
    /// <summary>A prefab for each chunk, with its land, caves, colliders, water and plants.</summary>
    internal static class ChunkPrefabs
    {
        public static void Build(Manifest level, AssetLayout layout, ImportedFiles imported, Models models) =>
            Assets.SavePrefabs("Making chunks", level.Chunks, layout.Chunk, (root, entry) =>
            {
                var chunk = root.AddComponent<LevelChunk>();
                (chunk.low, chunk.high) = ((float)entry.Low, (float)entry.High);
                (chunk.instances, chunk.prototypeCount) = (imported.Instances(entry), level.Prototypes.Length);
                chunk.waters = new[] { entry.Sea, entry.FreshWater }.Where(mesh => mesh != null)
                    .Select(mesh => models.Show(GameObjects.Child(root, mesh.Surface.ToString()), mesh))
                    .Select(renderer => renderer.GetComponent<MeshFilter>()).ToArray();
                chunk.hasSea = entry.Sea != null;
                if (level.Terrain != null) AddTerrain(chunk, level, entry, layout);
                else AddMeshes(chunk, level, entry, imported, models);
                if (entry.Caves != null) AddCaves(chunk, level, entry.Caves, imported, models);
            });

        static void AddTerrain(LevelChunk chunk, Manifest level, ChunkEntry entry, AssetLayout layout)
        {
            var (land, side) = (GameObjects.Child(chunk.gameObject, "Land"), level.Grid.ChunkSize);
            var data = Assets.Load<TerrainData>(layout.Tile(entry));
            land.transform.localPosition =
                new Vector3((float)(entry.Column * side), (float)level.Terrain.Base, (float)(entry.Row * side));
            chunk.terrain = TerrainAssets.Show(land, data);
            // Neighbours are not saved, so in the editor Unity has to find them.
            chunk.terrain.allowAutoConnect = true;
            chunk.terrain.groupingID = layout.Id.Aggregate(17, (hash, letter) => (31 * hash + letter) & 0xFFFFFF);
            chunk.terrain.treeDistance = (float)ViewDistances.Suiting(level.Grid).View;
            var collider = land.AddComponent<TerrainCollider>();
            collider.terrainData = data;
            chunk.ground = collider;
        }

        static void AddMeshes(LevelChunk chunk, Manifest level, ChunkEntry entry, ImportedFiles imported, Models models)
        {
            var land = GameObjects.Child(chunk.gameObject, "Land");
            if (entry.Lods.Length > 0) chunk.lods = ShowLods(land, level, entry.Lods, models);
            if (entry.Collider == null) return;
            var collider = land.AddComponent<MeshCollider>();
            collider.sharedMesh = imported.Mesh(entry.Collider);
            chunk.ground = collider;
        }

        static void AddCaves(LevelChunk chunk, Manifest level, CavesEntry entry, ImportedFiles imported, Models models)
        {
            var caves = GameObjects.Child(chunk.gameObject, "Caves");
            chunk.caveLods = ShowLods(caves, level, entry.Lods, models);
            chunk.caves = caves.AddComponent<MeshCollider>();
            chunk.caves.sharedMesh = imported.Mesh(entry.Collider);
            chunk.caveInstances = imported.Bytes(entry.Instances);
        }

        static LODGroup ShowLods(GameObject holder, Manifest level, MeshEntry[] lods, Models models)
        {
            // The streamer overrides these. The coarsest level is never culled.
            var distances = lods.Select((_, lod) => level.Grid.ChunkSize * 1.5 * Math.Pow(2.5, lod)).ToArray();
            distances[distances.Length - 1] = 1000 * level.Grid.ChunkSize;
            return models.ShowLods(holder, Array.ConvertAll(lods, mesh => new[] { mesh }), distances);
        }
    }
}
