using System;
using System.Collections.Generic;
using System.Linq;

namespace Orogen.Levels.Core
{
    internal enum Surface { Land, Plant, Sea, FreshWater, Prop, Cave }

    internal sealed class MeshEntry
    {
        public string File, Name, Texture;
        public bool Cutout;
        public Surface Surface;

        public bool IsWater => Surface is Surface.Sea or Surface.FreshWater;
        public bool IsFbx => File.EndsWith(".fbx", StringComparison.OrdinalIgnoreCase);
    }

    /// <summary>Holds each mesh once, though a collider may also be a level of detail.</summary>
    internal sealed class MeshTable
    {
        readonly Dictionary<(string, string), MeshEntry> known = new Dictionary<(string, string), MeshEntry>();
        public readonly List<MeshEntry> All = new List<MeshEntry>();

        public MeshEntry Add(Json json, Surface surface)
        {
            if (json.IsNull) return null;
            var (file, name) = (json["file"].Text, json["name"].Text);
            if (known.TryGetValue((file, name), out var mesh)) return mesh;
            All.Add(known[(file, name)] = mesh = new MeshEntry
            {
                File = file,
                Name = name,
                Texture = json["texture"].TextOrNull,
                Cutout = json["cutout"].IsTrue,
                Surface = surface,
            });
            return mesh;
        }

        public MeshEntry[] AddList(Json json, Surface surface) =>
            json.ItemsOrNone
                .Select(each => Add(each, surface) ?? throw each.Wrong("a list of meshes"))
                .ToArray();

        public MeshEntry[][] AddLods(Json json, Surface surface)
        {
            var lods = json.Items.Select(parts => AddList(parts, surface)).ToArray();
            return lods.Any(parts => parts.Length > 0) ? lods : throw json.Wrong("lists of meshes");
        }
    }

    /// <summary>The mesh that fills a chunk's cave holes, and runs on under its land.</summary>
    internal sealed class CavesEntry
    {
        public readonly MeshEntry[] Lods;
        public readonly MeshEntry Collider;

        /// <summary>On a Terrain level, the plants that stand on it. A Terrain drops its trees over a hole.</summary>
        public readonly string Instances;

        public readonly int InstanceCount;

        public CavesEntry(Json json, MeshTable meshes, Surface surface)
        {
            Lods = meshes.AddList(json["lods"], surface);
            if (Lods.Length == 0) throw json["lods"].Wrong("a list of meshes");
            Collider = meshes.Add(json["collider"], surface) ?? throw json["collider"].Wrong("a mesh");
            InstanceCount = json["instance_count"].IsNull ? 0 : json["instance_count"].Whole();
            Instances = InstanceCount > 0 ? json["instances"].Text : null;
        }

        public IEnumerable<MeshEntry> Meshes => Lods.Append(Collider);
    }

    internal sealed class ChunkEntry
    {
        public readonly string Name, Instances, Heights, Holes;
        public readonly string[] Splats = { };
        public readonly int Column, Row, InstanceCount;
        public readonly double Low, High;
        public readonly MeshEntry Sea, FreshWater, Collider;
        public readonly MeshEntry[] Lods = { };

        /// <summary>Null where the chunk has none.</summary>
        public readonly CavesEntry Caves;

        public ChunkEntry(Json json, MeshTable meshes, TerrainEntry terrain)
        {
            Name = json["name"].Text;
            (Column, Row) = (json["column"].Whole(), json["row"].Whole());
            (Low, High) = (json["low_m"].Number, json["high_m"].Number);
            InstanceCount = json["instance_count"].Whole();
            Instances = InstanceCount > 0 ? json["instances"].Text : json["instances"].TextOrNull;
            Sea = meshes.Add(json["sea"], Surface.Sea);
            FreshWater = meshes.Add(json["fresh_water"], Surface.FreshWater);
            if (!json["caves"].IsNull)
                Caves = new CavesEntry(json["caves"], meshes, terrain == null ? Surface.Land : Surface.Cave);
            if (terrain == null)
            {
                Lods = meshes.AddList(json["lods"], Surface.Land);
                Collider = meshes.Add(json["collider"], Surface.Land);
                return;
            }
            Heights = json["heights"].Text;
            Holes = json["holes"].TextOrNull;
            Splats = json["splats"].Items.Select(each => each.Text).ToArray();
            if (4 * Splats.Length < terrain.Layers.Length) throw json["splats"].Wrong("a map for every four layers");
        }

        public IEnumerable<MeshEntry> Meshes =>
            Lods.Concat(new[] { Collider, Sea, FreshWater }).Concat(Caves?.Meshes ?? new MeshEntry[0])
                .Where(mesh => mesh != null).Distinct();
    }

    internal sealed class PrototypeEntry
    {
        public readonly string Name, Species;
        public readonly MeshEntry[][] Lods;
        public readonly double[] Distances;

        /// <summary>Both are 0 where there is nothing to collide with.</summary>
        public readonly double TrunkRadius, TrunkHeight;

        public PrototypeEntry(Json json, MeshTable meshes)
        {
            (Name, Species) = (json["name"].Text, json["species"].Text);
            Lods = meshes.AddLods(json["lods"], Surface.Plant);
            Distances = json["distances_m"].Numbers(Lods.Length);
            if (json["collider"].IsNull) return;
            TrunkRadius = json["collider"]["radius_m"].Positive;
            TrunkHeight = json["collider"]["height_m"].Positive;
        }
    }

    internal sealed class LayerEntry
    {
        public readonly string Name, Albedo, Normal;
        public readonly double TileSize, TileLength;

        /// <summary>Metalness, occlusion, height and smoothness. Only a user's textures have it.</summary>
        public readonly string Mask;

        public LayerEntry(Json json)
        {
            (Name, Albedo, Normal, TileSize) =
                (json["name"].Text, json["albedo"].Text, json["normal"].Text, json["tile_m"].Positive);
            Mask = json["mask"].IsNull ? null : json["mask"].Text;
            TileLength = json["tile_length_m"].IsNull ? TileSize : json["tile_length_m"].Positive;
        }
    }

    internal sealed class DensityEntry
    {
        public string Species, File;
        public double PeakPerSquareMetre, DetailShare;
    }

    internal sealed class TerrainEntry
    {
        public readonly int Resolution, SplatResolution;
        public readonly double Base, Height;
        public readonly LayerEntry[] Layers;
        public readonly DensityEntry[] Densities;

        /// <summary>The pattern on carved ground. Null on a level without caves.</summary>
        public readonly LayerEntry CaveRock;

        public TerrainEntry(Json json)
        {
            // Unity would silently round or clamp any other size.
            Resolution = json["resolution"].Whole(33, 4097);
            if (((Resolution - 1) & (Resolution - 2)) != 0) throw json["resolution"].Wrong("2^n+1");
            SplatResolution = json["splat_resolution"].Whole(16, 4096);
            (Base, Height) = (json["base_m"].Number, json["height_m"].Positive);
            Layers = json["layers"].Items.Select(each => new LayerEntry(each)).ToArray();
            if (Layers.Length == 0) throw json["layers"].Wrong("at least one");
            if (!json["cave_rock"].IsNull) CaveRock = new LayerEntry(json["cave_rock"]);
            Densities = json["densities"].ItemsOrNone.Select(each => new DensityEntry
            {
                Species = each["species"].Text,
                File = each["file"].Text,
                PeakPerSquareMetre = each["peak_per_m2"].Number,
                DetailShare = each["detail_share"].Number,
            }).ToArray();
        }
    }
}
