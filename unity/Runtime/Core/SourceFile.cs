using System.Collections.Generic;
using System.Linq;

namespace Orogen.Levels.Core
{
    internal enum SourceKind { Glb, Fbx, Bytes, LandColour, PlantColour, Cutout, LayerColour, LayerNormal, LayerMask, Grain }

    /// <summary>A file of the export that Unity itself has to import.</summary>
    internal readonly struct SourceFile
    {
        /// <summary>Not "glb", which another package's importer may claim.</summary>
        public const string GlbExtension = "orogenmesh";

        public readonly string File;
        public readonly SourceKind Kind;

        SourceFile(string file, SourceKind kind) => (File, Kind) = (file, kind);

        /// <summary>The ending by which Unity chooses the right importer.</summary>
        public string Extension => Kind switch
        {
            SourceKind.Glb => "." + GlbExtension,
            SourceKind.Fbx => ".fbx",
            SourceKind.Bytes => ".bytes",
            _ => ".png",
        };

        public static List<SourceFile> Of(Manifest level) =>
            Named(level).Where(each => each.File != null)
                .GroupBy(each => each.File).Select(same => same.First()).ToList();

        static IEnumerable<SourceFile> Named(Manifest level)
        {
            yield return new SourceFile(level.Grain, SourceKind.Grain);
            foreach (var mesh in level.Meshes.All.OrderByDescending(each => each.Cutout))
            {
                yield return new SourceFile(mesh.File, mesh.IsFbx ? SourceKind.Fbx : SourceKind.Glb);
                var colour = mesh.Surface == Surface.Land ? SourceKind.LandColour : SourceKind.PlantColour;
                yield return new SourceFile(mesh.Texture, mesh.Cutout ? SourceKind.Cutout : colour);
            }
            foreach (var chunk in level.Chunks.Where(each => each.InstanceCount > 0))
                yield return new SourceFile(chunk.Instances, SourceKind.Bytes);
            foreach (var chunk in level.Chunks)
                yield return new SourceFile(chunk.Caves?.Instances, SourceKind.Bytes);
            // As a texture it would be compressed and rescaled.
            yield return new SourceFile(level.Navigation?.Walkable, SourceKind.Bytes);
            foreach (var layer in level.Terrain?.Layers ?? new LayerEntry[0])
            {
                yield return new SourceFile(layer.Albedo, SourceKind.LayerColour);
                yield return new SourceFile(layer.Normal, SourceKind.LayerNormal);
                yield return new SourceFile(layer.Mask, SourceKind.LayerMask);
            }
            yield return new SourceFile(level.Terrain?.CaveRock?.Albedo, SourceKind.LayerColour);
            yield return new SourceFile(level.Terrain?.CaveRock?.Normal, SourceKind.LayerNormal);
        }
    }
}
