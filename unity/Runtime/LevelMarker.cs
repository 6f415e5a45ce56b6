using System;
using System.Collections.Generic;
using System.Linq;
using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>A line or a site of the world, such as a river or a lake, with all that the export says of it.</summary>
    [DisallowMultipleComponent, AddComponentMenu("")]
    public sealed class LevelMarker : MonoBehaviour
    {
        [SerializeField] string list;
        [SerializeField] int index;
        [SerializeField] Vector3[] points = { };
        [SerializeField] string[] keys = { }, values = { };

        // Parsing leaves kilobytes of garbage, and a game may ask for a value in every frame.
        readonly Dictionary<string, Json> parsed = new Dictionary<string, Json>();

        /// <summary>The list of features that holds it, such as "rivers".</summary>
        public string List => list;

        /// <summary>Its place in that list, by which other features name it.</summary>
        public int Index => index;

        /// <summary>All of its keys but "points".</summary>
        public IReadOnlyList<string> Keys => keys;

        /// <summary>A line's points, in the world's coordinates. A site has none.</summary>
        public Vector3[] GetPoints() => Array.ConvertAll(points, point => transform.TransformPoint(point));

        /// <summary>A key's value as JSON, or null without the key.</summary>
        public string GetJson(string key) => Array.IndexOf(keys, key) is int at && at >= 0 ? values[at] : null;

        /// <summary>A key's text, or null if it holds none.</summary>
        public string GetText(string key) => Read(key) is { IsText: true } value ? value.Text : null;

        /// <summary>A key's number, or the fallback if it holds none.</summary>
        public double GetNumber(string key, double fallback = 0) =>
            Read(key) is { IsNumber: true } value ? value.Number : fallback;

        /// <summary>Every number under a key, however deeply its lists are nested.</summary>
        public double[] GetNumbers(string key) => Read(key).Flattened().ToArray();

        internal void Describe(FeatureEntry feature, Vector3[] localPoints) =>
            (list, index, points, keys, values) = (feature.List, feature.Index, localPoints, feature.Keys, feature.Values);

        Json Read(string key)
        {
            string text = GetJson(key) ?? "null";
            return parsed.TryGetValue(text, out var value) ? value : parsed[text] = Json.Parse(text);
        }

        void OnDrawGizmosSelected()
        {
            Gizmos.color = Color.yellow;
            Gizmos.DrawWireSphere(transform.position, 2);
            var line = GetPoints();
            for (int i = 1; i < line.Length; i++) Gizmos.DrawLine(line[i - 1], line[i]);
        }
    }
}
