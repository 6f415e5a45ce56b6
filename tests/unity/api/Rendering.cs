using System;
using UnityEngine.Rendering;

namespace UnityEngine
{
    public class Texture : Object { }
    public sealed class Texture2D : Texture { public static extern Texture2D blackTexture { get; } }
    public enum TextureWrapMode { Repeat, Clamp }
    public sealed class Shader : Object { public static extern Shader Find(string name); }

    public class Material : Object
    {
        public extern Material(Shader shader);
        public extern bool enableInstancing { get; set; }
        public extern int renderQueue { get; set; }
        public extern void EnableKeyword(string keyword);
        public extern void SetColor(string name, Color value);
        public extern void SetFloat(string name, float value);
        public extern void SetTexture(string name, Texture value);
        public extern void SetVector(string name, Vector4 value);
    }

    public sealed class MaterialPropertyBlock
    {
        public extern void SetFloat(string name, float value);
        public extern void SetTexture(string name, Texture value);
        public extern void SetVector(string name, Vector4 value);
    }

    public sealed class Mesh : Object
    {
        public extern IndexFormat indexFormat { get; set; }
        public extern Bounds bounds { get; set; }
        public extern Vector3[] vertices { get; set; }
        public extern Vector3[] normals { get; set; }
        public extern Color[] colors { get; set; }
        public extern Vector2[] uv { get; set; }
        public extern Vector2[] uv2 { get; set; }
        public extern int[] triangles { get; set; }
        public extern void RecalculateBounds();
    }

    public sealed class MeshFilter : Component { public extern Mesh sharedMesh { get; set; } }
    public class MeshRenderer : Renderer { }

    public class Renderer : Component
    {
        public extern Material sharedMaterial { get; set; }
        public extern ShadowCastingMode shadowCastingMode { get; set; }
        public extern LightProbeUsage lightProbeUsage { get; set; }
        public extern void SetPropertyBlock(MaterialPropertyBlock properties);
    }

    public struct LOD
    {
        public Renderer[] renderers;
        public extern LOD(float screenRelativeTransitionHeight, Renderer[] renderers);
    }

    public class LODGroup : Component
    {
        public extern int lodCount { get; }
        public extern Vector3 localReferencePoint { get; set; }
        public extern float size { get; set; }
        public extern LOD[] GetLODs();
        public extern void SetLODs(LOD[] lods);
        public extern void ForceLOD(int index);
    }

    public enum CameraType { Preview }

    public sealed class Camera : Behaviour
    {
        public delegate void CameraCallback(Camera cam);
        public static CameraCallback onPreCull;
        public static extern Camera main { get; }
        public extern CameraType cameraType { get; set; }
        public extern int cullingMask { get; set; }
        public extern float nearClipPlane { get; set; }
        public extern float farClipPlane { get; set; }
        public extern SceneManagement.Scene scene { get; set; }
    }

    public struct RenderParams
    {
        public extern RenderParams(Material mat);
        public extern Camera camera { get; set; }
        public extern int layer { get; set; }
        public extern bool receiveShadows { get; set; }
        public extern ShadowCastingMode shadowCastingMode { get; set; }
    }

    public class Graphics
    {
        public static extern void RenderMeshInstanced<T>(
            in RenderParams rparams, Mesh mesh, int submeshIndex, T[] instanceData, int instanceCount = -1,
            int startInstance = 0) where T : unmanaged;
    }

    public enum LightType { Directional }
    public enum LightShadows { Soft }
    public enum FogMode { Linear }

    public sealed class Light : Behaviour
    {
        public extern LightType type { get; set; }
        public extern LightShadows shadows { get; set; }
        public extern float intensity { get; set; }
        public extern Color color { get; set; }
    }

    public sealed class RenderSettings : Object
    {
        public static extern Light sun { get; set; }
        public static extern Material skybox { get; set; }
        public static extern AmbientMode ambientMode { get; set; }
        public static extern Color ambientSkyColor { get; set; }
        public static extern Color ambientEquatorColor { get; set; }
        public static extern Color ambientGroundColor { get; set; }
        public static extern bool fog { get; set; }
        public static extern FogMode fogMode { get; set; }
        public static extern Color fogColor { get; set; }
        public static extern float fogStartDistance { get; set; }
        public static extern float fogEndDistance { get; set; }
    }

    public sealed class Gizmos
    {
        public static extern Color color { get; set; }
        public static extern void DrawLine(Vector3 from, Vector3 to);
        public static extern void DrawWireSphere(Vector3 center, float radius);
    }
}

namespace UnityEngine.Rendering
{
    public enum AmbientMode { Trilight }
    public enum CullMode { Off }
    public enum IndexFormat { UInt16, UInt32 }
    public enum LightProbeUsage { Off }
    public enum RenderQueue { AlphaTest = 2450, Transparent = 3000 }
    public enum ShadowCastingMode { Off, On }
    public struct ScriptableRenderContext { }

    public abstract class RenderPipelineAsset : ScriptableObject
    {
        public virtual extern Material defaultTerrainMaterial { get; }
    }

    public sealed class GraphicsSettings : Object
    {
        public static extern RenderPipelineAsset currentRenderPipeline { get; }
    }

    public static class RenderPipelineManager
    {
        public static extern event Action<ScriptableRenderContext, Camera> beginCameraRendering;
    }
}
