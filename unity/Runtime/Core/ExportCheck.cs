using System;
using System.Collections.Generic;
using System.Linq;

namespace Orogen.Levels.Core
{
    /// <summary>Reads every file that a build needs, so that a bad export changes nothing.</summary>
    internal static class ExportCheck
    {
        public static void Run(Manifest level, Action<float> progress)
        {
            var steps = Steps(level).ToList();
            for (int i = 0; i < steps.Count; i++)
            {
                progress((float)i / steps.Count);
                steps[i]();
            }
        }

        static IEnumerable<Action> Steps(Manifest level)
        {
            foreach (var meshes in level.Meshes.All.GroupBy(mesh => mesh.File))
                yield return () => CheckMeshes(level.Folder, meshes.Key, meshes.ToList());
            foreach (var image in SourceFile.Of(level).Where(source => source.Extension == ".png"))
                yield return () => level.Folder.Read(image.File, Png.Packed);
            if (level.Navigation != null)
                yield return () => level.Folder.Read(level.Navigation.Walkable, file => new WalkableMap(file, level.Grid));
            foreach (var layer in DetailLayer.Of(level))
                yield return () => _ = layer.Map;
            foreach (var chunk in level.Chunks)
            {
                yield return () => InstanceFile.Read(level, chunk);
                if (chunk.Caves != null) yield return () => InstanceFile.Read(level, chunk.Caves);
                if (level.Terrain == null) continue;
                var tile = new TerrainTile(level, chunk);
                yield return () => tile.Heights();
                yield return () => tile.Weights();
                yield return () => tile.Ground();
            }
        }

        static void CheckMeshes(ExportFolder folder, string file, List<MeshEntry> meshes)
        {
            var names = meshes[0].IsFbx
                ? folder.Read(file, Fbx.ModelNames)
                : new HashSet<string>(folder.Read(file, Glb.Read).Keys);
            var missing = meshes.Find(mesh => !names.Contains(mesh.Name));
            if (missing != null) throw new LevelException($"{file}: It has no mesh \"{missing.Name}\".");
        }
    }
}
