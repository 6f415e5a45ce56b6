// The part of UnityEngine's core that the package uses, declared from the Scripting API. Nothing here runs.
// A property must stay a property, since C# lets code do more with a field.
using System;

namespace UnityEngine
{
    public class Object
    {
        public extern string name { get; set; }
#if UNITY_6000_3_OR_NEWER
        public extern EntityId GetEntityId();
#else
        public extern int GetInstanceID();
#endif
        public static extern void Destroy(Object obj);
        public static extern void DestroyImmediate(Object obj);
        public static extern T Instantiate<T>(T original, Vector3 position, Quaternion rotation, Transform parent)
            where T : Object;
    }

    public struct EntityId { }

    public sealed class GameObject : Object
    {
        public extern GameObject(string name);
        public extern Transform transform { get; }
        public extern int layer { get; set; }
        public extern string tag { get; set; }
        public extern void SetActive(bool value);
        public extern T AddComponent<T>() where T : Component;
        public extern T GetComponent<T>();
        public extern T[] GetComponents<T>();
        public extern T[] GetComponentsInChildren<T>(bool includeInactive);
        public extern bool TryGetComponent<T>(out T component);
    }

    public class Component : Object
    {
        public extern GameObject gameObject { get; }
        public extern Transform transform { get; }
        public extern T GetComponent<T>();
        public extern T GetComponentInParent<T>();
        public extern bool TryGetComponent<T>(out T component);
    }

    public class Behaviour : Component { public extern bool enabled { get; set; } }
    public class MonoBehaviour : Behaviour { }
    public sealed class AudioListener : Behaviour { }

    public class ScriptableObject : Object
    {
        public static extern ScriptableObject CreateInstance(Type type);
        public static extern T CreateInstance<T>() where T : ScriptableObject;
    }

    public class Transform : Component
    {
        public extern Vector3 position { get; set; }
        public extern Vector3 localPosition { get; set; }
        public extern Vector3 localScale { get; set; }
        public extern Vector3 eulerAngles { get; set; }
        public extern Vector3 right { get; set; }
        public extern Vector3 forward { get; set; }
        public extern Quaternion rotation { get; set; }
        public extern Quaternion localRotation { get; set; }
        public extern Matrix4x4 localToWorldMatrix { get; }
        public extern Transform parent { get; set; }
        public extern int childCount { get; }
        public extern Transform GetChild(int index);
        public extern bool IsChildOf(Transform parent);
        public extern void SetParent(Transform parent, bool worldPositionStays);
        public extern void SetPositionAndRotation(Vector3 position, Quaternion rotation);
        public extern void Rotate(float xAngle, float yAngle, float zAngle);
        public extern Vector3 TransformPoint(Vector3 position);
        public extern Vector3 InverseTransformPoint(Vector3 position);
    }

    public class TextAsset : Object
    {
        public extern TextAsset(string text);
        public extern byte[] bytes { get; }
    }

    public class AsyncOperation { public extern bool isDone { get; } }
    public class ResourceRequest : AsyncOperation { }

    public sealed class Resources
    {
        public static extern T Load<T>(string path) where T : Object;
        public static extern ResourceRequest LoadAsync<T>(string path) where T : Object;
        public static extern AsyncOperation UnloadUnusedAssets();
    }

    public class Application { public static extern string dataPath { get; } }
    public class Time { public static extern float deltaTime { get; } }
    public sealed class SystemInfo { public static extern bool supportsInstancing { get; } }

    public class Debug
    {
        public static extern void Log(object message);
        public static extern void LogWarning(object message);
        public static extern void LogWarning(object message, Object context);
        public static extern void LogError(object message);
        public static extern void LogError(object message, Object context);
    }

    public struct LayerMask
    {
        public static extern implicit operator int(LayerMask mask);
        public static extern implicit operator LayerMask(int intVal);
    }

    [AttributeUsage(AttributeTargets.Field)] public sealed class SerializeField : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public sealed class ExecuteAlways : Attribute { }
    [AttributeUsage(AttributeTargets.Class)] public sealed class DisallowMultipleComponent : Attribute { }
    public sealed class AddComponentMenu : Attribute { public extern AddComponentMenu(string menuName); }
    public sealed class RequireComponent : Attribute { public extern RequireComponent(Type requiredComponent); }
    public class DefaultExecutionOrder : Attribute { public extern DefaultExecutionOrder(int order); }
    public class TooltipAttribute : Attribute { public extern TooltipAttribute(string tooltip); }
    public sealed class MinAttribute : Attribute { public extern MinAttribute(float min); }
    public sealed class RangeAttribute : Attribute { public extern RangeAttribute(float min, float max); }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        public extern string path { get; }
        public extern bool IsValid();
        public extern GameObject[] GetRootGameObjects();
    }

    public class SceneManager { public static extern Scene GetActiveScene(); }
}

namespace Unity.Jobs
{
    public interface IJob { void Execute(); }

    public struct JobHandle
    {
        public extern void Complete();
        public static extern void ScheduleBatchedJobs();
    }

    public static class IJobExtensions
    {
        public static extern JobHandle Schedule<T>(this T jobData, JobHandle dependsOn = default)
            where T : struct, IJob;
    }
}
