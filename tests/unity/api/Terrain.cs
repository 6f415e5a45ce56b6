namespace UnityEngine
{
    public sealed class Terrain : Behaviour
    {
        public extern TerrainData terrainData { get; set; }
        public extern Material materialTemplate { get; set; }
        public extern bool allowAutoConnect { get; set; }
        public extern bool drawInstanced { get; set; }
        public extern int groupingID { get; set; }
        public extern float heightmapPixelError { get; set; }
        public extern float treeDistance { get; set; }
        public extern void SetNeighbors(Terrain left, Terrain top, Terrain right, Terrain bottom);
    }

    public sealed class TerrainData : Object
    {
        public extern int heightmapResolution { get; set; }
        public extern int alphamapResolution { get; set; }
        public extern int baseMapResolution { get; set; }
        public extern Vector3 size { get; set; }
        public extern Texture2D[] alphamapTextures { get; }
        public extern TerrainLayer[] terrainLayers { get; set; }
        public extern TreePrototype[] treePrototypes { get; set; }
        public extern DetailPrototype[] detailPrototypes { get; set; }
        public extern void SetHeights(int xBase, int yBase, float[,] heights);
        public extern void SetHoles(int xBase, int yBase, bool[,] holes);
        public extern void SetAlphamaps(int x, int y, float[,,] map);
        public extern void SetTreeInstances(TreeInstance[] instances, bool snapToHeightmap);
        public extern void SetDetailScatterMode(DetailScatterMode scatterMode);
        public extern void SetDetailResolution(int detailResolution, int resolutionPerPatch);
        public extern void SetDetailLayer(int xBase, int yBase, int layer, int[,] details);
    }

    public sealed class TerrainLayer : Object
    {
        public extern Texture2D diffuseTexture { get; set; }
        public extern Texture2D normalMapTexture { get; set; }
        public extern Texture2D maskMapTexture { get; set; }
        public extern Vector2 tileSize { get; set; }
        public extern float metallic { get; set; }
        public extern float smoothness { get; set; }
    }

    public sealed class TreePrototype { public extern GameObject prefab { get; set; } }

    public struct TreeInstance
    {
        public Vector3 position;
        public float widthScale, heightScale, rotation;
        public Color32 color, lightmapColor;
        public int prototypeIndex;
    }

    public enum DetailRenderMode { VertexLit }
    public enum DetailScatterMode { InstanceCountMode }

    public sealed class DetailPrototype
    {
        public extern GameObject prototype { get; set; }
        public extern bool usePrototypeMesh { get; set; }
        public extern bool useInstancing { get; set; }
        public extern DetailRenderMode renderMode { get; set; }
        public extern Color healthyColor { get; set; }
        public extern Color dryColor { get; set; }
        public extern float minWidth { get; set; }
        public extern float maxWidth { get; set; }
        public extern float minHeight { get; set; }
        public extern float maxHeight { get; set; }
        public extern int noiseSeed { get; set; }
    }
}
