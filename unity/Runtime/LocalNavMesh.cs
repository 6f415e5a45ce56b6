using System.Collections.Generic;
using Orogen.Levels.Core;
using UnityEngine;
using UnityEngine.AI;

namespace Orogen.Levels
{
    /// <summary>A navmesh around the viewer, built in the background from the finest land.</summary>
    internal sealed class LocalNavMesh
    {
        const int Walkable = 0, NotWalkable = 1;
        const float Headroom = 100;

        readonly ChunkStage stage;
        readonly ChunkStream stream;
        readonly Trunks trunks;
        readonly float wadingDepth;
        readonly NavMeshData data;
        readonly NavMeshBuildSettings settings = NavMesh.GetSettingsByIndex(0);
        readonly List<NavMeshBuildSource> sources = new List<NavMeshBuildSource>();
        NavMeshDataInstance instance;
        AsyncOperation building;
        Vector3 origin;

        public LocalNavMesh(LevelData level, ChunkStage stage, ChunkStream stream)
        {
            (this.stage, this.stream, trunks) = (stage, stream, new Trunks(level, stage));
            wadingDepth = level.wadingDepth;
            data = new NavMeshData(settings.agentTypeID);
            instance = NavMesh.AddNavMeshData(data);
        }

        public bool IsReady => building != null && building.isDone && !trunks.IsStale;

        public void Invalidate() => trunks.IsStale = true;

        public void Update(Vector3 place, float radius, int layers)
        {
            trunks.Follow(place, radius);
            if (origin != stage.Root.position) Invalidate();
            if (!trunks.IsStale || (building != null && !building.isDone)) return;
            // Built now, it would count as ready with chunks missing.
            if (stream.Awaits(trunks.Square.Chunks)) return;
            origin = stage.Root.position;
            var chunks = trunks.Square.Chunks.ConvertAll(copy => stage.Find(copy)).FindAll(chunk => chunk != null);
            var bounds = BoundsOf(chunks);
            var skipped = new List<NavMeshBuildMarkup> { new() { root = stage.Root, ignoreFromBuild = true } };
            NavMeshBuilder.CollectSources(
                bounds, layers, NavMeshCollectGeometry.PhysicsColliders, Walkable, skipped, sources);
            sources.RemoveAll(source => !IsScenery(source.component));
            foreach (var chunk in chunks)
            {
                AddLand(chunk, chunk.ground);
                AddLand(chunk, chunk.caves);
            }
            AddWater(chunks, bounds.min.y);
            foreach (var (middle, trunkRadius, height) in trunks.Collect(withTrees: true))
                Add(NavMeshBuildSourceShape.Capsule, middle, new Vector3(2 * trunkRadius, height, 2 * trunkRadius));
            building = NavMeshBuilder.UpdateNavMeshDataAsync(data, settings, sources, bounds);
        }

        public void Close()
        {
            NavMeshBuilder.Cancel(data);
            instance.Remove();
            Object.Destroy(data);
        }

        Bounds BoundsOf(List<LevelChunk> chunks)
        {
            var (low, high) = chunks.Count == 0 ? (0f, 0f) : (chunks[0].low, chunks[0].high);
            foreach (var chunk in chunks) (low, high) = (Mathf.Min(low, chunk.low), Mathf.Max(high, chunk.high));
            var (square, side) = (trunks.Square, 2 * (float)trunks.Square.HalfSide);
            var middle = origin + new Vector3((float)square.X, (low + high) / 2, (float)square.Z);
            return new Bounds(middle, new Vector3(side, high - low + 2 * Headroom, side));
        }

        // The level's objects, such as bridges and gates, count as the user's own do.
        bool IsScenery(Component source) =>
            source != null && !source.transform.IsChildOf(stage.Root)
            && !(source is Collider collider && (collider.isTrigger || collider.attachedRigidbody != null))
            && source.GetComponentInParent<CharacterController>() == null
            && source.GetComponentInParent<NavMeshAgent>() == null
            && source.GetComponentInParent<NavMeshObstacle>() == null;

        void AddLand(LevelChunk chunk, Collider land)
        {
            if (land == null) return;
            var mesh = land as MeshCollider;
            sources.Add(new NavMeshBuildSource
            {
                shape = mesh == null ? NavMeshBuildSourceShape.Terrain : NavMeshBuildSourceShape.Mesh,
                sourceObject = mesh == null ? (Object)chunk.terrain.terrainData : mesh.sharedMesh,
                transform = land.transform.localToWorldMatrix,
                area = Walkable,
            });
        }

        void AddWater(List<LevelChunk> chunks, float floor)
        {
            var cover = new WaterCover(trunks.Square.X, trunks.Square.Z, trunks.Square.HalfSide);
            foreach (var chunk in chunks.FindAll(each => each.caves != null))
            {
                var lap = chunk.transform.position - origin;
                cover.AddCaves(chunk.CaveSurface.Positions, chunk.CaveSurface.Triangles, lap.x, lap.z);
            }
            foreach (var chunk in chunks)
            {
                var (lap, waters) = (chunk.transform.position - origin, chunk.Waters);
                for (int i = 0; i < waters.Length; i++)
                    cover.Add(waters[i].Positions, waters[i].Triangles, lap.x, lap.z, i == 0 && chunk.hasSea);
            }
            foreach (var strip in cover.Strips())
            {
                var least = new Vector3((float)strip.West, (float)(strip.Bottom ?? floor - origin.y), (float)strip.South);
                var most = new Vector3((float)strip.East, (float)strip.Level - wadingDepth, (float)strip.North);
                if (most.y <= least.y) continue;
                Add(NavMeshBuildSourceShape.ModifierBox, origin + 0.5f * (least + most), most - least);
            }
        }

        void Add(NavMeshBuildSourceShape shape, Vector3 middle, Vector3 size) => sources.Add(
            new NavMeshBuildSource
            {
                shape = shape, transform = Matrix4x4.Translate(middle), size = size, area = NotWalkable,
            });
    }
}
