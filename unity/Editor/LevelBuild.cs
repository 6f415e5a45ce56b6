using System;
using System.IO;
using System.Linq;
using Orogen.Levels.Core;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Orogen.Levels.Editor
{
    /// <summary>Turns an export into assets and a scene, or brings those of an earlier build up to date.</summary>
    internal static class LevelBuild
    {
        public static void Run(string manifestPath)
        {
            var level = Manifest.Load(manifestPath);
            ExportCheck.Run(level, done =>
            {
                if (EditorUtility.DisplayCancelableProgressBar("Orogen", "Checking the export", done))
                    throw new OperationCanceledException();
            });
            AssetDatabase.Refresh();
            MaterialAssets.RequireShaders();
            var layout = new AssetLayout(level, EarlierFolder(SafeName.Of(level.Name)));
            var planned = layout.Planned();
            var ledger = new Ledger(
                layout.Folder, File.Exists(layout.Ledger) ? File.ReadAllText(layout.Ledger) : null, Assets.GuidAt);
            ledger.Claim(planned);

            // Nothing has been changed up to here.
            foreach (string folder in planned.Select(Path.GetDirectoryName).Distinct()) Directory.CreateDirectory(folder);
            File.WriteAllText(layout.Ledger, ledger.Text);
            try
            {
                AssetDatabase.Refresh();
                Build(level, layout);
                Assets.InBatch(() => ledger.Stale(planned).ForEach(path => AssetDatabase.DeleteAsset(path)));
            }
            finally
            {
                ledger.Settle(planned);
                File.WriteAllText(layout.Ledger, ledger.Text);
                AssetDatabase.ImportAsset(layout.Ledger);
            }
            var pipeline = GraphicsSettings.currentRenderPipeline;
            if (pipeline != null && !pipeline.GetType().Name.Contains("Universal"))
                Debug.LogWarning($"Orogen has no shaders for this pipeline. Set them in {layout.Folder}/Materials.");
            Debug.Log($"Built {level.Name} in {layout.Folder}. Press Play to walk in it.");
        }

        static void Build(Manifest level, AssetLayout layout)
        {
            // Opening a scene unloads unused assets, so it comes before any is held.
            var scene = new LevelScene(level, layout);
            // Terrains would rebuild themselves after each change to their data, and plants keep old meshes.
            scene.Root.SetActive(false);
            try
            {
                var imported = new ImportedFiles(level, layout);
                var models = new Models(imported, new MaterialAssets(level, layout, imported));
                var plants = PlantPrefabs.Build(level, layout, models);
                if (level.Terrain != null) TerrainAssets.Build(level, layout, imported, models, plants);
                ChunkPrefabs.Build(level, layout, imported, models);
                ObjectPrefabs.Build(level, layout, imported, models);
                scene.Fill(WriteData(level, layout, imported, plants), models);
                AssetDatabase.SaveAssets();
            }
            finally
            {
                scene.Root.SetActive(true);
            }
            scene.Save();
        }

        // The user may have moved or renamed the level's folder.
        static string EarlierFolder(string id) =>
            AssetDatabase.FindAssets("t:" + nameof(LevelData), new[] { "Assets" })
                .Select(guid => AssetDatabase.GUIDToAssetPath(guid))
                .Where(path => AssetDatabase.LoadAssetAtPath<LevelData>(path) is LevelData data && data.id == id)
                .Select(path => path.Substring(0, path.LastIndexOf('/')))
                .OrderBy(folder => folder, StringComparer.Ordinal)
                .FirstOrDefault(folder => File.Exists(AssetLayout.LedgerIn(folder)));

        static LevelData WriteData(Manifest level, AssetLayout layout, ImportedFiles imported, GameObject[] plants)
        {
            var (data, grid) = (Assets.LoadOrCreate(layout.Data, ScriptableObject.CreateInstance<LevelData>), level.Grid);
            (data.id, data.isTerrain) = (layout.Id, level.Terrain != null);
            data.hasCaves = level.Chunks.Any(chunk => chunk.Caves != null);
            (data.chunkSize, data.columns, data.rows) = (grid.ChunkSize, grid.Columns, grid.Rows);
            (data.width, data.length, data.wrapsX, data.wrapsZ) = (grid.Width, grid.Length, grid.WrapsX, grid.WrapsZ);
            data.overhang = level.Chunks.SelectMany(chunk => chunk.Meshes.Select(mesh =>
            {
                var box = imported.Mesh(mesh).bounds;
                return grid.Beyond(chunk.Column, chunk.Row, box.min.x, box.min.z, box.max.x, box.max.z);
            })).DefaultIfEmpty().Max();
            data.chunkResources = Array.ConvertAll(level.Chunks, layout.Resource);
            data.plants = level.Prototypes.Select((prototype, i) => new PlantKind
            {
                prefab = plants[i],
                distances = Array.ConvertAll(prototype.Distances, distance => (float)distance),
            }).ToArray();
            data.navigation = level.Navigation?.Mesh is MeshEntry navigation ? imported.Mesh(navigation) : null;
            data.walkable = imported.Bytes(level.Navigation?.Walkable);
            data.wadingDepth = (float)(level.Navigation?.WadingDepth ?? LevelData.UsualWadingDepth);
            EditorUtility.SetDirty(data);
            return data;
        }
    }
}
