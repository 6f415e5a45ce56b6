// The part of UnityEditor that the package uses. A game is compiled without it.
#if UNITY_EDITOR
using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public class Editor : ScriptableObject { }

    [AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
    public sealed class MenuItem : Attribute
    {
        public extern MenuItem(string itemName);
        public extern MenuItem(string itemName, bool isValidateFunction);
    }

    public sealed class EditorApplication { public static extern bool isPlayingOrWillChangePlaymode { get; } }

    public sealed class EditorUserSettings : Object
    {
        public static extern string GetConfigValue(string name);
        public static extern void SetConfigValue(string name, string value);
    }

    public class EditorUtility
    {
        public static extern string OpenFilePanel(string title, string directory, string extension);
        public static extern bool DisplayDialog(string title, string message, string ok);
        public static extern void DisplayProgressBar(string title, string info, float progress);
        public static extern bool DisplayCancelableProgressBar(string title, string info, float progress);
        public static extern void ClearProgressBar();
        public static extern void SetDirty(Object target);
    }

    public class SerializedProperty { public extern int intValue { get; set; } }

    public class SerializedObject : IDisposable
    {
        public extern SerializedObject(Object obj);
        public extern SerializedProperty FindProperty(string propertyPath);
        public extern bool ApplyModifiedPropertiesWithoutUndo();
        public extern void Dispose();
    }

    public class SceneView
    {
        public static extern SceneView lastActiveSceneView { get; }
        public extern void LookAt(Vector3 point, Quaternion direction, float newSize);
    }

    public sealed class AssetDatabase
    {
        public static extern string AssetPathToGUID(string path);
        public static extern string GUIDToAssetPath(string guid);
        public static extern string GetAssetPath(Object assetObject);
        public static extern string GenerateUniqueAssetPath(string path);
        public static extern string[] FindAssets(string filter, string[] searchInFolders);
        public static extern T LoadAssetAtPath<T>(string assetPath) where T : Object;
        public static extern Object[] LoadAllAssetsAtPath(string assetPath);
        public static extern T GetBuiltinExtraResource<T>(string path) where T : Object;
        public static extern void CreateAsset(Object asset, string path);
        public static extern bool DeleteAsset(string path);
        public static extern void ImportAsset(string path);
        public static extern void Refresh();
        public static extern void SaveAssets();
        public static extern void SaveAssetIfDirty(Object obj);
        public static extern void StartAssetEditing();
        public static extern void StopAssetEditing();
    }

    public sealed class PrefabUtility
    {
        public static extern GameObject SaveAsPrefabAsset(GameObject instanceRoot, string assetPath, out bool success);
        public static extern Object InstantiatePrefab(Object assetComponentOrGameObject, Transform parent);
        public static extern void RecordPrefabInstancePropertyModifications(Object targetObject);
        public static extern bool IsAnyPrefabInstanceRoot(GameObject gameObject);
        public static extern List<SceneManagement.AddedGameObject> GetAddedGameObjects(GameObject prefabInstance);
        public static extern List<SceneManagement.AddedComponent> GetAddedComponents(GameObject prefabInstance);
    }

    public class AssetImporter : Object
    {
        public static extern AssetImporter GetAtPath(string path);
        public extern string userData { get; set; }
        public extern void SaveAndReimport();
    }

    public enum TextureImporterType { Default, NormalMap }
    public enum TextureImporterAlphaSource { None, FromInput }
    public enum TextureImporterNPOTScale { None }
    public enum TextureImporterCompression { Uncompressed }

    public sealed class TextureImporter : AssetImporter
    {
        public extern TextureImporterType textureType { get; set; }
        public extern TextureImporterAlphaSource alphaSource { get; set; }
        public extern TextureImporterNPOTScale npotScale { get; set; }
        public extern TextureImporterCompression textureCompression { get; set; }
        public extern TextureWrapMode wrapMode { get; set; }
        public extern bool sRGBTexture { get; set; }
        public extern bool alphaIsTransparency { get; set; }
        public extern bool mipmapEnabled { get; set; }
        public extern bool mipMapsPreserveCoverage { get; set; }
        public extern int anisoLevel { get; set; }
        public extern int maxTextureSize { get; set; }
    }

    public enum ModelImporterMaterialImportMode { None }
    public enum ModelImporterAnimationType { None }
    public enum ModelImporterNormals { Import }
    public enum ModelImporterTangents { None }
    public enum ModelImporterMeshCompression { Off }

    public class ModelImporter : AssetImporter
    {
        public extern ModelImporterMaterialImportMode materialImportMode { get; set; }
        public extern ModelImporterAnimationType animationType { get; set; }
        public extern ModelImporterNormals importNormals { get; set; }
        public extern ModelImporterTangents importTangents { get; set; }
        public extern ModelImporterMeshCompression meshCompression { get; set; }
        public extern float globalScale { get; set; }
        public extern bool useFileScale { get; set; }
        public extern bool bakeAxisConversion { get; set; }
        public extern bool generateSecondaryUV { get; set; }
        public extern bool isReadable { get; set; }
    }
}

namespace UnityEditor.AssetImporters
{
    public abstract class ScriptedImporter : AssetImporter
    {
        public abstract void OnImportAsset(AssetImportContext ctx);
    }

    public class ScriptedImporterAttribute : Attribute
    {
        public extern ScriptedImporterAttribute(int version, string ext);
    }

    public class AssetImportContext
    {
        public extern string assetPath { get; }
        public extern void AddObjectToAsset(string identifier, Object obj);
        public extern void SetMainObject(Object obj);
    }
}

namespace UnityEditor.SceneManagement
{
    public enum OpenSceneMode { Single }
    public enum NewSceneMode { Single }
    public enum NewSceneSetup { EmptyScene }
    public class AddedComponent { }
    public class AddedGameObject { public extern GameObject instanceGameObject { get; set; } }
    public static class StageUtility { public static extern void GoToMainStage(); }

    public sealed class EditorSceneManager : SceneManager
    {
        public static extern Scene OpenScene(string scenePath, OpenSceneMode mode);
        public static extern Scene NewScene(NewSceneSetup setup, NewSceneMode mode);
        public static extern bool MarkSceneDirty(Scene scene);
        public static extern bool SaveScene(Scene scene, string dstScenePath);
        public static extern bool SaveCurrentModifiedScenesIfUserWantsTo();
    }
}
#endif
