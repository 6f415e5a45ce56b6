using System;
using System.Collections.Generic;
using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>The root of a chunk's prefab. It stands at the level's origin, or at that of a lap.</summary>
    [ExecuteAlways, AddComponentMenu("")]
    internal sealed class LevelChunk : MonoBehaviour
    {
        public static readonly List<LevelChunk> Enabled = new List<LevelChunk>();
        static readonly float[] PixelErrors = { 4, 8, 16 };

        public Terrain terrain;
        public LODGroup lods;
        public Collider ground;
        public LODGroup caveLods;
        public MeshCollider caves;

        /// <summary>The sea comes first, if there is one.</summary>
        public MeshFilter[] waters;

        public bool hasSea;
        public TextAsset instances, caveInstances;
        public int prototypeCount;
        public float low, high;

        PlantGrid plants, cavePlants;
        (float[], int[])[] surfaces;
        (float[], int[])? caveSurface;

        /// <summary>The plants that a Terrain draws and collides with, or null.</summary>
        public PlantGrid Trees => terrain == null ? null : plants ??= Read(instances);

        /// <summary>All other plants.</summary>
        public PlantGrid Plants => terrain == null ? plants ??= Read(instances) : cavePlants ??= Read(caveInstances);

        public (float[] Positions, int[] Triangles)[] Waters =>
            surfaces ??= Array.ConvertAll(waters, water => ArraysOf(water.sharedMesh));

        public (float[] Positions, int[] Triangles) CaveSurface => caveSurface ??= ArraysOf(caves.sharedMesh);

        public void SetDetail(int detail)
        {
            if (terrain != null) terrain.heightmapPixelError = PixelErrors[detail];
            if (lods != null) lods.ForceLOD(Mathf.Min(detail, lods.lodCount - 1));
            if (caveLods != null) caveLods.ForceLOD(Mathf.Min(detail, caveLods.lodCount - 1));
            SetSolid(detail == 0);
        }

        public void SetSolid(bool solid)
        {
            if (ground != null) ground.enabled = solid;
            if (caves != null) caves.enabled = solid;
        }

        void OnEnable()
        {
            Enabled.Add(this);
            // A property block is not saved with its renderer.
            if (caveLods != null && terrain != null && terrain.terrainData != null)
                CaveSplats.Apply(terrain.terrainData, caveLods);
        }

        void OnDisable()
        {
            Enabled.Remove(this);
            (plants, cavePlants, surfaces, caveSurface) = (null, null, null, null);
        }

        PlantGrid Read(TextAsset file) =>
            new PlantGrid(file == null ? new Plant[0] : InstanceFile.Read(file.bytes, prototypeCount));

        static (float[], int[]) ArraysOf(Mesh mesh)
        {
            var points = mesh.vertices;
            var positions = new float[3 * points.Length];
            for (int i = 0; i < positions.Length; i++) positions[i] = points[i / 3][i % 3];
            return (positions, mesh.triangles);
        }
    }
}
