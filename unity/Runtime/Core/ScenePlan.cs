using System;
using System.Collections.Generic;
using System.Linq;

namespace Orogen.Levels.Core
{
    /// <summary>An object of the scene: a marker, a model, or else a group.</summary>
    internal sealed class PlannedObject
    {
        /// <summary>A later build knows it by its key. The parent's is null under the level's root.</summary>
        public string Key, Parent, Name;

        public FeatureEntry Feature;
        public ObjectEntry Pose;

        /// <summary>In the level's coordinates. A model's may lie beyond a wrapping edge, to be by its marker.</summary>
        public double[] Position;

        /// <summary>Whether it has to be in the viewer's lap of a wrapping level.</summary>
        public bool Roams;
    }

    /// <summary>The hierarchy of a level's markers and objects, with parents before their children.</summary>
    internal sealed class ScenePlan
    {
        const int GroupSize = 100;

        public readonly List<PlannedObject> Objects = new List<PlannedObject>();

        readonly HashSet<string> groups = new HashSet<string>();
        readonly Dictionary<string, int> counts = new Dictionary<string, int>();
        readonly Dictionary<int, PlannedObject> sites = new Dictionary<int, PlannedObject>();
        readonly Dictionary<(string, int), PlannedObject> lines = new Dictionary<(string, int), PlannedObject>();

        public ScenePlan(Manifest level)
        {
            foreach (var list in level.Features.GroupBy(feature => feature.List))
            {
                bool isLong = list.Count() > 2 * GroupSize;
                foreach (var feature in list) AddMarker(feature, isLong);
            }
            foreach (var pose in level.Objects) AddModel(pose, level.Models[pose.Model], level.Grid);
        }

        void AddMarker(FeatureEntry feature, bool isLong)
        {
            var (list, key) = (feature.List, $"marker {feature.Index} {feature.List}");
            string parent = Group("list " + list, Group("markers", null, "Markers"), list);
            if (list == "sites" && feature.Kind != null)
            {
                parent = Group("kind " + feature.Kind, parent, feature.Kind);
                if (feature.Kind == "resource" && feature.Resource is string resource)
                    parent = Group("resource " + resource, parent, resource);
                // What the user has added to a gate stays with a gate, when there are more spawners.
                key = Numbered("site in " + parent);
            }
            else if (isLong)
            {
                int first = feature.Index / GroupSize * GroupSize;
                parent = Group($"from {first} {list}", parent, $"{first}-{first + GroupSize - 1}");
            }
            var marker = new PlannedObject
            {
                Key = key, Parent = parent, Name = feature.Label, Feature = feature, Position = feature.Position,
            };
            Objects.Add(marker);
            if (list is "crossings" or "walls") lines[(list, feature.Index)] = marker;
            else if (list is "sites" or "buildings" && feature.Id is int id) sites[id] = marker;
        }

        void AddModel(ObjectEntry pose, ModelEntry model, ChunkGrid grid)
        {
            PlannedObject owner = null;
            if (pose.Site is int site) sites.TryGetValue(site, out owner);
            else if (pose.Crossing is int crossing) lines.TryGetValue(("crossings", crossing), out owner);
            else if (pose.Wall is int wall) lines.TryGetValue(("walls", wall), out owner);
            string parent = owner?.Key ?? Group("objects", null, "Objects");
            var (at, near) = (pose.Position, owner?.Position ?? pose.Position);
            var (east, north) = grid.LapsToward(at[0], at[2], near[0], near[2]);
            if (owner != null) owner.Roams = true;
            Objects.Add(new PlannedObject
            {
                Key = Numbered(pose.Name == null ? $"{model.Kind} of {parent}" : "named " + pose.Name),
                Parent = parent,
                Name = pose.Name ?? model.Name,
                Pose = pose,
                Position = new[] { at[0] + east, at[1], at[2] + north },
                Roams = owner == null,
            });
        }

        string Group(string key, string parent, string name)
        {
            if (groups.Add(key)) Objects.Add(new PlannedObject { Key = key, Parent = parent, Name = name });
            return key;
        }

        string Numbered(string stem)
        {
            counts.TryGetValue(stem, out int count);
            counts[stem] = count + 1;
            return FormattableString.Invariant($"{stem} #{count}");
        }
    }
}
