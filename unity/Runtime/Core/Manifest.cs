using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Orogen.Levels.Core
{
    /// <summary>The content of level.json.</summary>
    internal sealed class Manifest
    {
        public const int NewestFormat = 1;

        public readonly ExportFolder Folder;
        public readonly string Name, Grain;
        public readonly bool LowPoly;
        public readonly ChunkGrid Grid;
        public readonly double[] Wind, Start;
        public readonly double StartYaw;
        public readonly ChunkEntry[] Chunks;
        public readonly PrototypeEntry[] Prototypes;
        public readonly FeatureEntry[] Features;
        public readonly ModelEntry[] Models;
        public readonly ObjectEntry[] Objects;

        /// <summary>Null unless the world has a walkable map.</summary>
        public readonly NavigationEntry Navigation;

        /// <summary>Null on a level of meshes.</summary>
        public readonly TerrainEntry Terrain;

        public readonly MeshEntry Horizon;
        public readonly MeshTable Meshes = new MeshTable();

        public static Manifest Load(string path)
        {
            var folder = new ExportFolder(Path.GetDirectoryName(Path.GetFullPath(path)));
            return folder.Read(
                Path.GetFileName(path), bytes => new Manifest(folder, Json.Parse(bytes, 0, bytes.Length)));
        }

        Manifest(ExportFolder folder, Json json)
        {
            if (!json.IsObject || !json["format"].IsNumber) throw NoLevel();
            int format = json["format"].Whole(1);
            if (format > NewestFormat)
                throw new LevelException(
                    $"It is of format {format}, and this package reads up to {NewestFormat}. "
                    + "Use the com.orogen.levels that came with the export.");
            // An export's other JSON files have a format too.
            if (json["land"].IsNull) throw NoLevel();
            Folder = folder;
            Name = json["name"].Text;
            Grain = json["grain"].TextOrNull;
            LowPoly = json["low_poly"].IsTrue;
            Grid = ReadGrid(json);
            Wind = json["wind"].Numbers(2);
            Start = json["start"]["position"].Numbers(3);
            StartYaw = json["start"]["yaw_degrees"].Number;
            Terrain = json["land"].Text switch
            {
                "terrain" => new TerrainEntry(json["terrain"]),
                "meshes" => null,
                _ => throw json["land"].Wrong("terrain or meshes"),
            };
            Horizon = Meshes.Add(json["horizon"], Surface.Sea);
            Chunks = json["chunks"].Items.Select(each => new ChunkEntry(each, Meshes, Terrain)).ToArray();
            if (Chunks.Length != (long)Grid.Columns * Grid.Rows
                || Chunks.Where((chunk, i) => chunk.Column != i % Grid.Columns || chunk.Row != i / Grid.Columns).Any())
                throw json["chunks"].Wrong("the whole grid, row by row");
            Prototypes = json["prototypes"].Items.Select(each => new PrototypeEntry(each, Meshes)).ToArray();
            Features = FeatureEntry.ReadAll(json["features"]);
            Models = json["models"].ItemsOrNone.Select(each => new ModelEntry(each, Meshes)).ToArray();
            Objects = json["objects"].ItemsOrNone.Select(each => new ObjectEntry(each, Models.Length)).ToArray();
            if (!json["navigation"].IsNull) Navigation = new NavigationEntry(json["navigation"], Meshes);
            RequireDistinct(json["models"], Models.Select(model => model.Name));
            RequireDistinct(json["chunks"], Chunks.Select(chunk => chunk.Name));
            RequireDistinct(json["prototypes"], Prototypes.Select(prototype => prototype.Name));
            if (Terrain != null)
                RequireDistinct(json["terrain"]["layers"], Terrain.Layers.Select(layer => layer.Name));
        }

        static LevelException NoLevel() =>
            new LevelException("It is not an Orogen level. Choose the level.json of a Unity, GLB or FBX export.");

        static ChunkGrid ReadGrid(Json json)
        {
            var wrap = json["wrap"];
            bool both = wrap.IsText && wrap.Text == "both";
            if (wrap.IsTrue || (wrap.IsText && !both && wrap.Text != "east-west"))
                throw wrap.Wrong("false, east-west or both");
            double[] size = json["size_m"].Numbers(2);
            if (size.Min() <= 0) throw json["size_m"].Wrong("above 0");
            return new ChunkGrid(
                json["chunk_m"].Positive, json["columns"].Whole(1), json["rows"].Whole(1),
                size[0], size[1], wrap.IsText, both);
        }

        static void RequireDistinct(Json list, IEnumerable<string> names)
        {
            if (names.Distinct().Count() != list.ItemsOrNone.Count) throw list.Wrong("of different names");
        }
    }
}
