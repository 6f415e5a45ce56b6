using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>Lends a tile's splat maps and layers to its caves, which so match it however it is painted.</summary>
    internal static class CaveSplats
    {
        const int Maps = 2, LayersInMap = 4;

        public static void Apply(TerrainData tile, LODGroup caves)
        {
            var (block, layers, maps) = (new MaterialPropertyBlock(), tile.terrainLayers, tile.alphamapTextures);
            block.SetFloat("_ControlSide", tile.alphamapResolution);
            for (int map = 0; map < Maps; map++)
            {
                var repeats = Vector4.zero;
                for (int channel = 0, i = LayersInMap * map; channel < LayersInMap && i < layers.Length; channel++, i++)
                {
                    if (layers[i] == null) continue;
                    repeats[channel] = tile.size.x / layers[i].tileSize.x;
                    if (layers[i].diffuseTexture != null) block.SetTexture("_Splat" + i, layers[i].diffuseTexture);
                    if (layers[i].normalMapTexture != null) block.SetTexture("_Normal" + i, layers[i].normalMapTexture);
                }
                block.SetVector("_Repeats" + map, repeats);
                // Its alpha is 0 too.
                block.SetTexture("_Control" + map, map < maps.Length ? maps[map] : Texture2D.blackTexture);
            }
            foreach (var lod in caves.GetLODs())
                foreach (var renderer in lod.renderers)
                    if (renderer != null) renderer.SetPropertyBlock(block);
        }
    }
}
