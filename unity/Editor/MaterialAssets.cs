using System.Linq;
using Orogen.Levels.Core;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Orogen.Levels.Editor
{
    /// <summary>A level's materials. A build sets only what comes from the export, and keeps the user's tuning.</summary>
    internal sealed class MaterialAssets
    {
        const string SolidShader = "Orogen/Vertex Colour", WaterShader = "Orogen/Water", CaveShader = "Orogen/Cave";
        const double GrainSize = 64;

        readonly Manifest level;
        readonly AssetLayout layout;
        readonly ImportedFiles imported;

        public MaterialAssets(Manifest level, AssetLayout layout, ImportedFiles imported)
        {
            (this.level, this.layout, this.imported) = (level, layout, imported);
            var looks = level.Meshes.All.GroupBy(layout.Material).Select(same => same.First()).ToList();
            Assets.Each("Making materials", looks, Write);
            AssetDatabase.SaveAssets();
        }

        public static void RequireShaders()
        {
            if (new[] { SolidShader, WaterShader, CaveShader }.Any(name => Shader.Find(name) == null))
                throw new LevelException("The package's shaders are missing. Add com.orogen.levels again.");
        }

        public Material For(MeshEntry mesh) => Assets.Load<Material>(layout.Material(mesh));

        void Write(MeshEntry mesh)
        {
            var material = Assets.LoadOrCreate(layout.Material(mesh), () => Create(mesh));
            if (mesh.IsWater)
            {
                material.SetVector("_Wind", new Vector4((float)level.Wind[0], (float)level.Wind[1], 0, 0));
                material.SetFloat("_Faceted", level.LowPoly ? 1 : 0);
            }
            else if (mesh.Surface == Surface.Cave)
            {
                var rock = level.Terrain.CaveRock;
                material.SetTexture("_Rock", imported.Texture(rock?.Albedo));
                material.SetTexture("_RockNormal", imported.Texture(rock?.Normal));
                if (rock != null) material.SetFloat("_RockRepeats", (float)(1 / rock.TileSize));
            }
            else material.SetTexture("_MainTex", imported.Texture(mesh.Texture));
            if (mesh.Surface == Surface.Land)
            {
                float Repeats(double side) => (float)(1 / TerrainTile.SeamlessSize(GrainSize, side));
                material.SetTexture("_Grain", imported.Texture(level.Grain));
                var scale = new Vector4(Repeats(level.Grid.Width), Repeats(level.Grid.Length), 0, 0);
                material.SetVector("_GrainRepeats", level.Grain == null ? Vector4.zero : scale);
            }
            EditorUtility.SetDirty(material);
        }

        static Material Create(MeshEntry mesh)
        {
            string shader = mesh.IsWater ? WaterShader : mesh.Surface == Surface.Cave ? CaveShader : SolidShader;
            var material = new Material(Shader.Find(shader));
            if (mesh.Surface == Surface.FreshWater)
            {
                material.SetFloat("_Fresh", 1);
                // Fresh water has less in it that scatters light back.
                material.SetColor("_Color", new Color(0.8f, 0.8f, 0.8f));
                // A river's mouth runs on under the sea.
                material.renderQueue = (int)RenderQueue.Transparent - 1;
            }
            if (mesh.Surface is Surface.Plant or Surface.Prop)
            {
                material.SetFloat("_Cull", (float)CullMode.Off);
                material.enableInstancing = true;
            }
            if (mesh.Cutout)
            {
                material.SetFloat("_AlphaClip", 1);
                material.EnableKeyword("_ALPHATEST_ON");
                material.renderQueue = (int)RenderQueue.AlphaTest;
            }
            return material;
        }
    }
}
