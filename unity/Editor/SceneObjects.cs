using System;
using System.Collections.Generic;
using System.Linq;
using UnityEditor;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Orogen.Levels.Editor
{
    /// <summary>
    /// Hands out the objects that the last build made, so that the user's references and additions to them stay.
    /// </summary>
    internal sealed class SceneObjects
    {
        static readonly Type[] Ours =
            { typeof(Transform), typeof(LevelMarker), typeof(MeshFilter), typeof(MeshRenderer), typeof(Terrain) };

        readonly BuiltObjects record;
        readonly Dictionary<string, GameObject> made = new Dictionary<string, GameObject>();
        readonly HashSet<string> kept = new HashSet<string>();
        readonly HashSet<GameObject> earlier;

        public SceneObjects(BuiltObjects record)
        {
            this.record = record;
            for (int i = 0; i < record.keys.Count; i++)
                if (record.objects[i] != null) made[record.keys[i]] = record.objects[i];
            earlier = new HashSet<GameObject>(made.Values);
        }

        public GameObject Child(string key, GameObject parent, string name) =>
            Keep(key, () => GameObjects.Child(parent, name));

        /// <summary>The key must hold the prefab's GUID: one that was deleted and made again breaks its instances.</summary>
        public GameObject Instance(string key, string path, GameObject parent) => Keep(
            key, () => (GameObject)PrefabUtility.InstantiatePrefab(Assets.Load<GameObject>(path), parent.transform));

        /// <summary>Move an object from one group of a build's to another, but not out of one of the user's.</summary>
        public void Regroup(GameObject child, GameObject group)
        {
            var parent = child.transform.parent;
            if (parent != null && parent != group.transform && earlier.Contains(parent.gameObject))
                child.transform.SetParent(group.transform, true);
        }

        /// <summary>Remove what this build did not ask for.</summary>
        public void RemoveStale()
        {
            var stale = made.Where(each => !kept.Contains(each.Key)).ToList();
            // Children go before their parents.
            foreach (var each in stale.OrderByDescending(each => Depth(each.Value.transform)))
            {
                made.Remove(each.Key);
                Remove(each.Value);
            }
            (record.keys, record.objects) = (made.Keys.ToList(), made.Values.ToList());
        }

        GameObject Keep(string key, Func<GameObject> create)
        {
            kept.Add(key);
            if (made.TryGetValue(key, out var found)) return found;
            made[key] = found = create();
            record.keys.Add(key);
            record.objects.Add(found);
            return found;
        }

        static int Depth(Transform child) => child.parent == null ? 0 : 1 + Depth(child.parent);

        // What the user has added to an object outlives it.
        static void Remove(GameObject stale)
        {
            if (stale == null) return;
            bool isPrefab = PrefabUtility.IsAnyPrefabInstanceRoot(stale);
            var children = isPrefab
                ? PrefabUtility.GetAddedGameObjects(stale).Select(added => added.instanceGameObject.transform)
                : Enumerable.Range(0, stale.transform.childCount).Select(stale.transform.GetChild);
            bool hasAdditions = isPrefab
                ? PrefabUtility.GetAddedComponents(stale).Count > 0
                : stale.GetComponents<Component>().Any(each => each == null || !Ours.Contains(each.GetType()));
            if (hasAdditions)
            {
                stale.SetActive(false);
                Debug.LogWarning($"{stale.name} is no longer in the level. It is kept, inactive, for your components.", stale);
                return;
            }
            foreach (var child in children.ToList()) child.SetParent(null, true);
            Object.DestroyImmediate(stale);
        }
    }
}
