using UnityEngine;

namespace Orogen.Levels.Editor
{
    internal static class GameObjects
    {
        /// <summary>Saving over a prefab matches objects by name, so siblings' names must differ.</summary>
        public static GameObject Child(GameObject parent, string name)
        {
            var child = new GameObject(name);
            child.transform.SetParent(parent.transform, false);
            return child;
        }

        public static T Ensure<T>(GameObject holder) where T : Component =>
            holder.TryGetComponent(out T found) ? found : holder.AddComponent<T>();
    }
}
