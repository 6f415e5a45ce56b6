using System;
using System.Collections.Generic;
using Orogen.Levels.Core;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Orogen.Levels
{
    /// <summary>Loads chunk prefabs from Resources, and stands them in the scene.</summary>
    internal sealed class ChunkStage : IChunkStage
    {
        // Freeing assets searches the whole game for references, so it is done for many chunks at once.
        const int ReleasesPerSweep = 32;
        static readonly (int East, int North)[] Sides = { (-1, 0), (0, 1), (1, 0), (0, -1) };

        public readonly ChunkGrid Grid;
        public readonly Transform Root;

        /// <summary>A copy was placed or removed.</summary>
        public event Action<ChunkCopy> Changed;

        readonly LevelData level;
        readonly Dictionary<int, ResourceRequest> requests = new Dictionary<int, ResourceRequest>();
        readonly Dictionary<ChunkCopy, LevelChunk> placed = new Dictionary<ChunkCopy, LevelChunk>();
        readonly ColliderCooking cooking = new ColliderCooking();

        // An inactive parent, under which a chunk's collider is switched off before physics has seen it.
        readonly Transform backstage;
        int releases;

        public ChunkStage(LevelData level, Transform parent)
        {
            (this.level, Grid, Root) = (level, level.Grid(), new GameObject("Streamed").transform);
            Root.SetParent(parent, false);
            backstage = new GameObject("Backstage").transform;
            backstage.SetParent(Root, false);
            backstage.gameObject.SetActive(false);
        }

        public void Close()
        {
            cooking.FinishAll();
            if (Root != null) Object.Destroy(Root.gameObject);
        }

        /// <summary>Null unless the copy is in the scene.</summary>
        public LevelChunk Find(ChunkCopy? copy) =>
            copy.HasValue && placed.TryGetValue(copy.Value, out var chunk) && chunk != null ? chunk : null;

        public void BeginLoading(int index) =>
            requests[index] = Resources.LoadAsync<GameObject>(level.chunkResources[index]);

        public bool HasLoaded(int index) => requests[index].isDone;

        public void Release(int index)
        {
            requests.Remove(index);
            cooking.Forget(index);
            if (++releases % ReleasesPerSweep == 0) Resources.UnloadUnusedAssets();
        }

        public void Place(ChunkCopy copy)
        {
            string resource = level.chunkResources[Grid.IndexOf(copy)];
            var prefab = Resources.Load<GameObject>(resource);
            if (prefab == null)
            {
                Debug.LogError($"The chunk Resources/{resource} is missing. Build the level again.", Root);
                return;
            }
            var lap = new Vector3((float)(copy.LapX * Grid.Width), 0, (float)(copy.LapZ * Grid.Length));
            var made = Object.Instantiate(prefab, Root.position + lap, Quaternion.identity, backstage);
            var chunk = placed[copy] = made.GetComponent<LevelChunk>();
            chunk.SetSolid(false);
            made.transform.SetParent(Root, false);
            AfterChange(copy);
        }

        public void SetDetail(ChunkCopy copy, int detail)
        {
            if (!(Find(copy) is LevelChunk chunk)) return;
            if (detail == 0) cooking.Finish(Grid.IndexOf(copy));
            else if (detail == 1) cooking.Begin(Grid.IndexOf(copy), chunk.ground, chunk.caves);
            chunk.SetDetail(detail);
        }

        public void Remove(ChunkCopy copy)
        {
            if (Find(copy) is LevelChunk chunk) Object.Destroy(chunk.gameObject);
            placed.Remove(copy);
            AfterChange(copy);
        }

        /// <summary>Add the chosen plants that stand in a square, in the world's coordinates.</summary>
        public void CollectPlants(FollowingSquare square, bool[] chosen, bool withTrees, List<Plant> found)
        {
            foreach (var copy in square.Chunks)
            {
                if (!(Find(copy) is LevelChunk chunk)) continue;
                var (first, shift) = (found.Count, chunk.transform.position);
                var middle = Root.position + new Vector3((float)square.X, 0, (float)square.Z) - shift;
                chunk.Plants.Collect(middle.x, middle.z, (float)square.HalfSide, chosen, found);
                if (withTrees) chunk.Trees?.Collect(middle.x, middle.z, (float)square.HalfSide, chosen, found);
                for (int i = first; i < found.Count; i++)
                {
                    var plant = found[i];
                    (plant.X, plant.Y, plant.Z) = (plant.X + shift.x, plant.Y + shift.y, plant.Z + shift.z);
                    found[i] = plant;
                }
            }
        }

        void AfterChange(ChunkCopy copy)
        {
            Stitch(copy);
            foreach (var (east, north) in Sides) Stitch(Grid.Neighbour(copy, east, north));
            Changed?.Invoke(copy);
        }

        void Stitch(ChunkCopy? copy)
        {
            var terrain = Find(copy)?.terrain;
            if (terrain == null) return;
            Terrain Beside(int side) => Find(Grid.Neighbour(copy.Value, Sides[side].East, Sides[side].North))?.terrain;
            // Auto-connect would join the laps of a level whose last tiles overshoot, which do not line up.
            terrain.allowAutoConnect = false;
            terrain.SetNeighbors(Beside(0), Beside(1), Beside(2), Beside(3));
        }
    }
}
