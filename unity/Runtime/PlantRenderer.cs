using UnityEngine;
using UnityEngine.Rendering;

namespace Orogen.Levels
{
    /// <summary>Draws the plants that no Terrain holds for each camera, in the editor too.</summary>
    [ExecuteAlways, DisallowMultipleComponent, AddComponentMenu("")]
    internal sealed class PlantRenderer : MonoBehaviour
    {
        [HideInInspector] public LevelData level;

        [Range(0.1f, 4), Tooltip("Multiplies the distances at which plants lose detail and vanish.")]
        public float distanceScale = 1;

        PlantCanvas canvas;

        void OnEnable()
        {
            // The built-in pipeline raises only the first, and URP only the second.
            Camera.onPreCull += Draw;
            RenderPipelineManager.beginCameraRendering += DrawInPipeline;
        }

        void OnDisable()
        {
            Camera.onPreCull -= Draw;
            RenderPipelineManager.beginCameraRendering -= DrawInPipeline;
            canvas = null;
        }

        void DrawInPipeline(ScriptableRenderContext context, Camera eye) => Draw(eye);

        void Draw(Camera eye)
        {
            if (level == null || !level.HasOwnPlants || !SystemInfo.supportsInstancing || !Sees(eye)) return;
            canvas ??= new PlantCanvas(level.plants);
            canvas.Begin(eye, gameObject.layer);
            foreach (var chunk in LevelChunk.Enabled)
                if (chunk.transform.IsChildOf(transform)) canvas.Add(chunk, distanceScale);
            canvas.End();
        }

        // A camera with a scene of its own shows a thumbnail or an open prefab.
        bool Sees(Camera eye) =>
            eye.cameraType != CameraType.Preview && !eye.scene.IsValid()
            && (eye.cullingMask & (1 << gameObject.layer)) != 0;
    }
}
