using System;
using System.Collections.Generic;
using System.IO;
using Orogen.Levels.Core;
using UnityEditor;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Orogen.Levels.Editor
{
    /// <summary>Writes assets in place, which keeps their GUIDs and so every reference to them.</summary>
    internal static class Assets
    {
        // The editor's working folder is the project's. The database also remembers deleted assets.
        public static string GuidAt(string path) => File.Exists(path) ? AssetDatabase.AssetPathToGUID(path) : null;

        public static T Load<T>(string path) where T : Object
        {
            var asset = AssetDatabase.LoadAssetAtPath<T>(path);
            return asset != null ? asset : throw new LevelException($"Unity could not import {path}. See the Console.");
        }

        /// <summary>Mark the asset dirty once it has been changed.</summary>
        public static T LoadOrCreate<T>(string path, Func<T> create) where T : Object
        {
            if (AssetDatabase.LoadAssetAtPath<T>(path) == null) AssetDatabase.CreateAsset(create(), path);
            return Load<T>(path);
        }

        public static void SavePrefab(string path, Action<GameObject> fill)
        {
            var root = new GameObject(Path.GetFileNameWithoutExtension(path));
            try
            {
                fill(root);
                PrefabUtility.SaveAsPrefabAsset(root, path, out bool saved);
                if (!saved) throw new LevelException($"Unity could not save {path}. See the Console.");
            }
            finally
            {
                Object.DestroyImmediate(root);
            }
        }

        /// <summary>Save a prefab for each item, in one batch.</summary>
        public static void SavePrefabs<T>(
            string doing, IReadOnlyList<T> items, Func<T, string> pathOf, Action<GameObject, T> fill) =>
            InBatch(() => Each(doing, items, item => SavePrefab(pathOf(item), root => fill(root, item))));

        /// <summary>Import once, at the end. What the work writes cannot be loaded until then.</summary>
        public static void InBatch(Action work)
        {
            AssetDatabase.StartAssetEditing();
            try
            {
                work();
            }
            finally
            {
                AssetDatabase.StopAssetEditing();
            }
        }

        public static void Each<T>(string doing, IReadOnlyList<T> items, Action<T> work)
        {
            // Drawing the bar takes longer than placing a marker.
            int stride = items.Count / 100 + 1;
            for (int i = 0; i < items.Count; i++)
            {
                if (i % stride == 0) EditorUtility.DisplayProgressBar("Orogen", doing, (float)i / items.Count);
                work(items[i]);
            }
        }
    }
}
