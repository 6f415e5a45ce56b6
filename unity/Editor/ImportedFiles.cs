using System.Collections.Generic;
using System.IO;
using System.Linq;
using Orogen.Levels.Core;
using UnityEditor;
using UnityEngine;

namespace Orogen.Levels.Editor
{
    /// <summary>Copies the files that Unity has to import into the level's folder, and sets their importers.</summary>
    internal sealed class ImportedFiles
    {
        readonly AssetLayout layout;
        readonly Dictionary<string, Mesh[]> meshes = new Dictionary<string, Mesh[]>();

        public ImportedFiles(Manifest level, AssetLayout layout)
        {
            this.layout = layout;
            Assets.Each("Copying files", layout.Sources, each => level.Folder.CopyIfChanged(each.File, layout.Copy(each.File)));
            AssetDatabase.Refresh();
            // An AssetPostprocessor would spare this second import, but makes Unity import the whole project again.
            Assets.InBatch(() => layout.Sources.ForEach(Configure));
        }

        public Texture2D Texture(string file) => file == null ? null : Assets.Load<Texture2D>(layout.Copy(file));

        public TextAsset Bytes(string file) => file == null ? null : Assets.Load<TextAsset>(layout.Copy(file));

        public TextAsset Instances(ChunkEntry chunk) => chunk.InstanceCount == 0 ? null : Bytes(chunk.Instances);

        public Mesh Mesh(MeshEntry entry)
        {
            string path = layout.Copy(entry.File);
            if (!meshes.TryGetValue(path, out var inFile))
                meshes[path] = inFile = AssetDatabase.LoadAllAssetsAtPath(path).OfType<Mesh>().ToArray();
            return inFile.FirstOrDefault(mesh => mesh.name == entry.Name)
                ?? throw new LevelException($"Unity found no mesh \"{entry.Name}\" in {path}. See the Console.");
        }

        void Configure(SourceFile source)
        {
            var importer = AssetImporter.GetAtPath(layout.Copy(source.File));
            // Each file is set once, so that what the user changes afterwards stays.
            string mark = "Orogen " + source.Kind;
            if (importer == null || importer.userData == mark) return;
            if (importer is TextureImporter texture) Configure(texture, source.Kind);
            else if (importer is ModelImporter model) Configure(model);
            else return;
            importer.userData = mark;
            importer.SaveAndReimport();
        }

        static void Configure(TextureImporter importer, SourceKind kind)
        {
            bool cutout = kind == SourceKind.Cutout, land = kind == SourceKind.LandColour;
            bool normal = kind == SourceKind.LayerNormal, mask = kind == SourceKind.LayerMask;
            importer.textureType = normal ? TextureImporterType.NormalMap : TextureImporterType.Default;
            importer.sRGBTexture = !normal && !mask && kind != SourceKind.Grain;
            // Terrain takes the alpha of a layer for smoothness.
            importer.alphaSource = cutout || mask ? TextureImporterAlphaSource.FromInput : TextureImporterAlphaSource.None;
            importer.alphaIsTransparency = importer.mipMapsPreserveCoverage = cutout;
            importer.wrapMode = land ? TextureWrapMode.Clamp : TextureWrapMode.Repeat;
            importer.anisoLevel = 4;
            importer.mipmapEnabled = true;
            if (!land) return;
            // Chunks meet without a seam, and facets keep their colours, only if every texel stays as it is.
            importer.npotScale = TextureImporterNPOTScale.None;
            importer.textureCompression = TextureImporterCompression.Uncompressed;
            importer.maxTextureSize = 8192;
        }

        static void Configure(ModelImporter importer)
        {
            (importer.globalScale, importer.useFileScale, importer.bakeAxisConversion) = (1, true, false);
            importer.materialImportMode = ModelImporterMaterialImportMode.None;
            importer.animationType = ModelImporterAnimationType.None;
            importer.importNormals = ModelImporterNormals.Import;
            importer.importTangents = ModelImporterTangents.None;
            importer.meshCompression = ModelImporterMeshCompression.Off;
            // Water keeps data in its second UV set.
            importer.generateSecondaryUV = false;
            // The navmesh is built from the meshes while the game runs.
            importer.isReadable = true;
        }
    }
}
