using System;
using System.Collections.Generic;
using Orogen.Levels.Core;
using UnityEditor;
using UnityEngine;

namespace Orogen.Levels.Editor
{
    /// <summary>Stands a level's markers in the scene, with its objects under them.</summary>
    internal sealed class MarkerPlacing
    {
        readonly GameObject root;
        readonly SceneObjects objects;

        public MarkerPlacing(GameObject root, SceneObjects objects) => (this.root, this.objects) = (root, objects);

        /// <summary>Return what has to follow the viewer round a wrapping level.</summary>
        public Transform[] Fill(Manifest level, AssetLayout layout)
        {
            var prefabs = Array.ConvertAll(level.Models, model => Replacement(model) ?? layout.Model(model));
            var guids = Array.ConvertAll(prefabs, Assets.GuidAt);
            var (made, roaming) = (new Dictionary<string, GameObject>(), new List<Transform>());
            Assets.Each("Placing markers", new ScenePlan(level).Objects, planned =>
            {
                var parent = planned.Parent == null ? root : made[planned.Parent];
                var holder = made[planned.Key] = planned.Pose is ObjectEntry pose
                    ? objects.Instance($"{planned.Key} {guids[pose.Model]}", prefabs[pose.Model], parent)
                    : objects.Child(planned.Key, parent, planned.Name);
                if (planned.Feature != null) Describe(holder, parent, planned.Feature);
                if (planned.Pose != null) Stand(holder.transform, planned);
                if (planned.Roams) roaming.Add(holder.transform);
            });
            return roaming.ToArray();
        }

        public void Place(Transform holder, double[] position, double yaw, double pitch = 0, double roll = 0) =>
            holder.SetPositionAndRotation(InWorld(position), Quaternion.Euler((float)pitch, (float)yaw, (float)roll));

        // The path of the user's prefab, or null.
        string Replacement(ModelEntry model)
        {
            var listed = GameObjects.Ensure<ModelReplacements>(root);
            if ((listed.For(model.Name) ?? listed.For(model.Kind)) is not GameObject prefab) return null;
            if (AssetDatabase.GetAssetPath(prefab) is { Length: > 0 } path) return path;
            Debug.LogWarning($"{prefab.name} is no prefab in the project, so it does not replace {model.Name}.", listed);
            return null;
        }

        void Describe(GameObject holder, GameObject parent, FeatureEntry feature)
        {
            objects.Regroup(holder, parent);
            holder.name = feature.Label;
            Place(holder.transform, feature.Position, feature.Yaw);
            var points = Array.ConvertAll(feature.Points, point => holder.transform.InverseTransformPoint(InWorld(point)));
            GameObjects.Ensure<LevelMarker>(holder).Describe(feature, points);
        }

        void Stand(Transform instance, PlannedObject planned)
        {
            Place(instance, planned.Position, planned.Pose.Yaw, planned.Pose.Pitch, planned.Pose.Roll);
            instance.localScale = Vector(planned.Pose.Scale);
            if (planned.Pose.Name != null) instance.name = planned.Pose.Name;
            // The user may have unpacked it.
            if (!PrefabUtility.IsAnyPrefabInstanceRoot(instance.gameObject)) return;
            PrefabUtility.RecordPrefabInstancePropertyModifications(instance);
            PrefabUtility.RecordPrefabInstancePropertyModifications(instance.gameObject);
        }

        Vector3 InWorld(double[] point) => root.transform.position + Vector(point);

        static Vector3 Vector(double[] values) => new Vector3((float)values[0], (float)values[1], (float)values[2]);
    }
}
