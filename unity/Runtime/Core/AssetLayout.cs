using System.Collections.Generic;
using System.Linq;

namespace Orogen.Levels.Core
{
    /// <summary>Where each asset of a level lies in the project. Paths begin with "Assets/".</summary>
    internal sealed class AssetLayout
    {
        public readonly string Id, Folder;
        public readonly List<SourceFile> Sources;
        readonly Manifest level;
        readonly Dictionary<string, string> copies;

        /// <param name="folder">Where an earlier build lies, or null.</param>
        public AssetLayout(Manifest level, string folder)
        {
            this.level = level;
            Id = SafeName.Of(level.Name);
            Folder = folder ?? "Assets/Orogen Levels/" + Id;
            Sources = SourceFile.Of(level);
            copies = Sources.ToDictionary(each => each.File, each => In("Imported", each.File, each.Extension));
        }

        public string Scene => $"{Folder}/{Id}.unity";
        public string Ledger => LedgerIn(Folder);
        public string Data => $"{Folder}/Level.asset";
        public string Sky => $"{Folder}/Materials/Sky.mat";
        public string Placeholder => $"{Folder}/Terrain/Placeholder.asset";

        public static string LedgerIn(string folder) => $"{folder}/Built.txt";

        /// <summary>The project's copy of a file, so that the level does not depend on its export.</summary>
        public string Copy(string file) => copies[file];

        public string Layer(LayerEntry layer) => In("Terrain/Layers", layer.Name, ".terrainlayer");
        public string Tile(ChunkEntry chunk) => In("Terrain/Tiles", chunk.Name, ".asset");
        public string Detail(DetailLayer layer) => In("Terrain/Details", layer.Species, ".prefab");
        public string Prototype(PrototypeEntry prototype) => In("Plants", prototype.Name, ".prefab");
        public string Model(ModelEntry model) => In("Objects", model.Name, ".prefab");
        public string Chunk(ChunkEntry chunk) => $"{Folder}/Resources/{Resource(chunk)}.prefab";

        /// <summary>All Resources folders share one set of names, so it holds the level's.</summary>
        public string Resource(ChunkEntry chunk) => $"Orogen/{Id}/{SafeName.Of(chunk.Name)}";

        public string Material(MeshEntry mesh)
        {
            string look = mesh.Surface + (mesh.Cutout ? "Cutout" : "");
            return mesh.Texture == null
                ? $"{Folder}/Materials/{look}.mat"
                : In("Materials/" + look, mesh.Texture, ".mat");
        }

        /// <summary>All that a build writes, but for the ledger and the scene, which is the user's.</summary>
        public List<string> Planned()
        {
            var paths = new List<string> { Data, Sky };
            paths.AddRange(copies.Values);
            paths.AddRange(level.Meshes.All.Select(Material).Distinct());
            paths.AddRange(level.Prototypes.Select(Prototype));
            paths.AddRange(level.Models.Select(Model));
            paths.AddRange(level.Chunks.Select(Chunk));
            if (level.Terrain == null) return paths;
            paths.Add(Placeholder);
            paths.AddRange(level.Terrain.Layers.Select(Layer));
            paths.AddRange(level.Chunks.Select(Tile));
            paths.AddRange(DetailLayer.Of(level).Select(Detail));
            return paths;
        }

        string In(string folder, string name, string extension) => $"{Folder}/{folder}/{SafeName.Of(name)}{extension}";
    }
}
