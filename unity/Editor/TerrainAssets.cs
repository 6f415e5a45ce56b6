using System;
using System.Collections.Generic;
using Orogen.Levels.Core;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Orogen.Levels.Editor
{
    /// <summary>The layers and the TerrainData of a level's tiles.</summary>
    internal static class TerrainAssets
    {
        public static void Build(
            Manifest level, AssetLayout layout, ImportedFiles imported, Models models, GameObject[] plants)
        {
            var layers = Array.ConvertAll(level.Terrain.Layers, entry => WriteLayer(level, layout, imported, entry));
            var trees = Array.ConvertAll(plants, prefab => new TreePrototype { prefab = prefab });
            var details = DetailLayer.Of(level);
            var herbs = details.ConvertAll(detail => WriteDetail(layout, models, detail)).ToArray();
            Assets.LoadOrCreate(layout.Placeholder, () => new TerrainData());
            Assets.Each("Making terrain", level.Chunks, chunk =>
            {
                // Splat maps are kept only by data that is an asset already.
                var data = Assets.LoadOrCreate(layout.Tile(chunk), () => new TerrainData());
                var tile = new TerrainTile(level, chunk);
                var ground = tile.Ground();
                data.SetTreeInstances(new TreeInstance[0], false);
                SetShape(data, level, tile, ground);
                data.alphamapResolution = level.Terrain.SplatResolution;
                data.baseMapResolution = Math.Min(2 * level.Terrain.SplatResolution, 1024);
                data.terrainLayers = layers;
                data.SetAlphamaps(0, 0, tile.Weights());
                data.treePrototypes = trees;
                data.SetTreeInstances(Array.ConvertAll(tile.Trees(), ToTree), false);
                SetDetails(data, level, chunk, details, herbs, ground);
                EditorUtility.SetDirty(data);
                // The next CreateAsset may import again, which would drop splat maps that are not on disk.
                AssetDatabase.SaveAssetIfDirty(data);
            });
        }

        public static Terrain Show(GameObject holder, TerrainData data)
        {
            var (terrain, pipeline) = (GameObjects.Ensure<Terrain>(holder), GraphicsSettings.currentRenderPipeline);
            terrain.terrainData = data;
            terrain.materialTemplate = pipeline != null
                ? pipeline.defaultTerrainMaterial
                : AssetDatabase.GetBuiltinExtraResource<Material>("Default-Terrain-Standard.mat");
            terrain.drawInstanced = true;
            return terrain;
        }

        static void SetShape(TerrainData data, Manifest level, TerrainTile tile, bool[,] ground)
        {
            float side = (float)level.Grid.ChunkSize;
            // The resolution scales the size, so it comes first.
            data.heightmapResolution = level.Terrain.Resolution;
            data.size = new Vector3(side, (float)level.Terrain.Height, side);
            data.SetHeights(0, 0, tile.Heights());
            data.SetHoles(0, 0, ground);
        }

        static void SetDetails(
            TerrainData data, Manifest level, ChunkEntry chunk, List<DetailLayer> details, DetailPrototype[] herbs,
            bool[,] ground)
        {
            int resolution = DetailLayer.Resolution(level.Grid, details);
            data.SetDetailScatterMode(DetailScatterMode.InstanceCountMode);
            data.SetDetailResolution(resolution, DetailLayer.CellsInPatch);
            data.detailPrototypes = herbs;
            for (int i = 0; i < details.Count; i++)
                data.SetDetailLayer(0, 0, i, details[i].Counts(chunk, resolution, ground));
        }

        static TreeInstance ToTree(Plant plant) => new TreeInstance
        {
            position = new Vector3(plant.X, plant.Y, plant.Z),
            widthScale = plant.Scale,
            heightScale = plant.Scale,
            rotation = plant.Yaw,
            color = Color.white,
            lightmapColor = Color.white,
            prototypeIndex = plant.Prototype,
        };

        static TerrainLayer WriteLayer(Manifest level, AssetLayout layout, ImportedFiles imported, LayerEntry entry)
        {
            var layer = Assets.LoadOrCreate(layout.Layer(entry), MatteLayer);
            float side = (float)TerrainTile.SeamlessSize(entry.TileSize, level.Grid.ChunkSize);
            layer.diffuseTexture = imported.Texture(entry.Albedo);
            layer.normalMapTexture = imported.Texture(entry.Normal);
            if (entry.Mask != null) layer.maskMapTexture = imported.Texture(entry.Mask);
            layer.tileSize = new Vector2(side, (float)TerrainTile.SeamlessSize(entry.TileLength, level.Grid.ChunkSize));
            EditorUtility.SetDirty(layer);
            return layer;
        }

        static TerrainLayer MatteLayer()
        {
            var layer = new TerrainLayer { smoothness = 0, metallic = 0 };
            // Unity 6 takes smoothness from the albedo's alpha, which makes the ground a mirror. Source 0 heeds
            // the layer's own. It is set by name, since the API for it differs between versions.
            using var fields = new SerializedObject(layer);
            if (fields.FindProperty("m_SmoothnessSource") is SerializedProperty source) source.intValue = 0;
            fields.ApplyModifiedPropertiesWithoutUndo();
            return layer;
        }

        static DetailPrototype WriteDetail(AssetLayout layout, Models models, DetailLayer detail)
        {
            Assets.SavePrefab(layout.Detail(detail), root => models.Show(root, detail.Mesh));
            // Only instanced details are drawn with their own material.
            return new DetailPrototype
            {
                prototype = Assets.Load<GameObject>(layout.Detail(detail)),
                usePrototypeMesh = true,
                useInstancing = true,
                renderMode = DetailRenderMode.VertexLit,
                healthyColor = Color.white,
                dryColor = Color.white,
                minWidth = 0.75f,
                maxWidth = 1.25f,
                minHeight = 0.75f,
                maxHeight = 1.25f,
                noiseSeed = 1 + (int)detail.Seed,
            };
        }
    }
}
