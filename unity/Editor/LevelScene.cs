using System.IO;
using System.Linq;
using Orogen.Levels.Core;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Orogen.Levels.Editor
{
    /// <summary>The scene that holds a level: the open one if it has the level, or else the level's own.</summary>
    internal sealed class LevelScene
    {
        readonly Manifest level;
        readonly AssetLayout layout;
        readonly Scene scene;
        readonly BuiltObjects record;

        public LevelScene(Manifest level, AssetLayout layout)
        {
            (this.level, this.layout) = (level, layout);
            StageUtility.GoToMainStage();
            scene = SceneManager.GetActiveScene();
            if (FindRecord() == null)
                scene = File.Exists(layout.Scene)
                    ? EditorSceneManager.OpenScene(layout.Scene, OpenSceneMode.Single)
                    : EditorSceneManager.NewScene(NewSceneSetup.EmptyScene, NewSceneMode.Single);
            record = FindRecord();
            if (record != null) return;
            record = new GameObject(level.Name).AddComponent<BuiltObjects>();
            record.id = layout.Id;
        }

        public GameObject Root => record.gameObject;

        public void Fill(LevelData data, Models models)
        {
            var (objects, streamer) = (new SceneObjects(record), GameObjects.Ensure<LevelStreamer>(Root));
            streamer.level = GameObjects.Ensure<PlantRenderer>(Root).level = data;
            var preview = objects.Child("preview", Root, "Preview");
            // A game leaves it out, and so loads no chunk with the scene.
            if (streamer.preview != preview) (streamer.preview, preview.tag) = (preview, "EditorOnly");
            Assets.Each("Placing chunks", level.Chunks.Select(layout.Chunk).ToList(),
                path => objects.Instance("prefab " + Assets.GuidAt(path), path, preview));
            if (level.Horizon != null) models.Show(objects.Child("horizon", Root, "Horizon"), level.Horizon);
            if (level.Terrain != null) AddPlaceholder(objects.Child("placeholder", Root, "Terrain Placeholder"));
            var markers = new MarkerPlacing(Root, objects);
            streamer.roaming = markers.Fill(level, layout);
            var start = objects.Child("start", Root, "Start");
            markers.Place(start.transform, level.Start, level.StartYaw);
            objects.RemoveStale();
            Surroundings.Fit(record, streamer, start.transform, ViewDistances.Suiting(level.Grid), layout.Sky);
        }

        public void Save()
        {
            string path = string.IsNullOrEmpty(scene.path) ? AssetDatabase.GenerateUniqueAssetPath(layout.Scene) : scene.path;
            EditorSceneManager.MarkSceneDirty(scene);
            if (!EditorSceneManager.SaveScene(scene, path)) throw new LevelException($"Unity could not save {path}.");
        }

        BuiltObjects FindRecord() =>
            scene.GetRootGameObjects().SelectMany(root => root.GetComponentsInChildren<BuiltObjects>(true))
                .FirstOrDefault(each => each.id == layout.Id);

        // A game gets Terrain's shaders only if one of its scenes has a Terrain.
        void AddPlaceholder(GameObject holder)
        {
            var terrain = TerrainAssets.Show(holder, Assets.Load<TerrainData>(layout.Placeholder));
            terrain.allowAutoConnect = terrain.enabled = false;
        }
    }
}
