using System;
using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels
{
    [Serializable]
    internal sealed class PlantKind
    {
        public GameObject prefab;

        /// <summary>Up to where each level of detail is drawn.</summary>
        public float[] distances;
    }

    /// <summary>What a running game needs of level.json. It names chunks, so that they load only on demand.</summary>
    internal sealed class LevelData : ScriptableObject
    {
        public const float UsualWadingDepth = 0.5f;

        [HideInInspector] public string id;
        [HideInInspector] public double chunkSize, width, length, overhang;
        [HideInInspector] public int columns, rows;
        [HideInInspector] public bool wrapsX, wrapsZ, isTerrain, hasCaves;
        [HideInInspector] public string[] chunkResources;
        [HideInInspector] public PlantKind[] plants;
        [HideInInspector] public Mesh navigation;
        [HideInInspector] public TextAsset walkable;
        [HideInInspector] public float wadingDepth = UsualWadingDepth;

        /// <summary>Whether any plants are left to the package. A Terrain holds all but those on caves.</summary>
        public bool HasOwnPlants => !isTerrain || hasCaves;

        public ChunkGrid Grid() => new ChunkGrid(chunkSize, columns, rows, width, length, wrapsX, wrapsZ, overhang);
    }
}
