using System.Linq;
using Orogen.Levels.Core;
using UnityEngine;
using UnityEngine.Rendering;

namespace Orogen.Levels.Editor
{
    /// <summary>Gives objects the meshes of an export, with their materials.</summary>
    internal sealed class Models
    {
        readonly ImportedFiles imported;
        readonly MaterialAssets materials;

        public Models(ImportedFiles imported, MaterialAssets materials) =>
            (this.imported, this.materials) = (imported, materials);

        public Renderer Show(GameObject holder, MeshEntry mesh)
        {
            GameObjects.Ensure<MeshFilter>(holder).sharedMesh = imported.Mesh(mesh);
            var renderer = GameObjects.Ensure<MeshRenderer>(holder);
            renderer.sharedMaterial = materials.For(mesh);
            renderer.shadowCastingMode = mesh.IsWater ? ShadowCastingMode.Off : ShadowCastingMode.On;
            renderer.lightProbeUsage = LightProbeUsage.Off;
            return renderer;
        }

        /// <param name="distances">Up to where each level is drawn.</param>
        public LODGroup ShowLods(GameObject holder, MeshEntry[][] levels, double[] distances)
        {
            var renderers = levels
                .Select((parts, lod) => parts
                    .Select((mesh, i) => Show(GameObjects.Child(holder, $"Part{i}_LOD{lod}"), mesh)).ToArray())
                .ToArray();
            var group = holder.AddComponent<LODGroup>();
            var boxes = levels.SelectMany(parts => parts).Select(mesh => imported.Mesh(mesh).bounds).ToList();
            var box = boxes[0];
            foreach (var each in boxes) box.Encapsulate(each);
            float size = Mathf.Max(box.size.x, Mathf.Max(box.size.y, box.size.z));
            group.SetLODs(LodHeights.At(size, distances).Select((height, i) => new LOD(height, renderers[i])).ToArray());
            (group.localReferencePoint, group.size) = (box.center, size);
            return group;
        }
    }
}
