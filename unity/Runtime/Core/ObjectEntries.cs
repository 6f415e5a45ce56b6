using System.Linq;

namespace Orogen.Levels.Core
{
    /// <summary>The model of a building, a gate or the like. It faces along Z.</summary>
    internal sealed class ModelEntry
    {
        public readonly string Name, Kind;
        public readonly MeshEntry[][] Lods;
        public readonly double[] Distances;
        public readonly MeshEntry[] Colliders;

        public ModelEntry(Json json, MeshTable meshes)
        {
            (Name, Kind) = (json["name"].Text, json["kind"].Text);
            Lods = meshes.AddLods(json["lods"], Surface.Prop);
            Distances = json["distances_m"].Numbers(Lods.Length);
            Colliders = meshes.AddList(json["colliders"], Surface.Prop);
        }
    }

    /// <summary>Where a model stands.</summary>
    internal sealed class ObjectEntry
    {
        public readonly int Model;
        public readonly double[] Position, Scale;
        public readonly double Yaw, Pitch, Roll;

        /// <summary>The name of one of the user's own objects, or null.</summary>
        public readonly string Name;

        /// <summary>The id of its site, or the index of its crossing or its wall, if it has any.</summary>
        public readonly int? Site, Crossing, Wall;

        public ObjectEntry(Json json, int modelCount)
        {
            Model = json["model"].Whole(0, modelCount - 1);
            (Position, Scale) = (json["position"].Numbers(3), json["scale"].Numbers(3));
            if (Scale.Min() < 0) throw json["scale"].Wrong("positive");
            (Yaw, Pitch) = (json["yaw_degrees"].Number, json["pitch_degrees"].Number);
            if (!json["roll_degrees"].IsNull) Roll = json["roll_degrees"].Number;
            Name = json["name"].TextOrNull;
            if (!json["site"].IsNull) Site = json["site"].Whole();
            if (!json["crossing"].IsNull) Crossing = json["crossing"].Whole();
            if (!json["wall"].IsNull) Wall = json["wall"].Whole();
        }
    }

    internal sealed class NavigationEntry
    {
        /// <summary>Null where nothing can be reached.</summary>
        public readonly MeshEntry Mesh;

        public readonly string Walkable;
        public readonly double WadingDepth;

        public NavigationEntry(Json json, MeshTable meshes)
        {
            Mesh = meshes.Add(json["mesh"], Surface.Prop);
            (Walkable, WadingDepth) = (json["walkable"].Text, json["wade_m"].Number);
        }
    }
}
