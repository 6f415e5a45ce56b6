using Orogen.Levels.Core;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Orogen.Levels.Editor
{
    /// <summary>The sun, sky, fog and walker. They are made once, and are the user's from then on.</summary>
    internal static class Surroundings
    {
        const float Stature = 1.8f, EyeHeight = 1.65f, Clearance = 1;
        static readonly Color Haze = new Color(0.72f, 0.8f, 0.88f);

        public static void Fit(
            BuiltObjects record, LevelStreamer streamer, Transform start, ViewDistances distances, string skyPath)
        {
            var sky = Assets.LoadOrCreate(skyPath, CreateSky);
            if (record.suitedView == 0)
            {
                AddDaylight(sky);
                record.walker = AddWalker();
                streamer.Viewer = record.walker.transform;
            }
            if (record.walker != null)
                record.walker.transform.SetPositionAndRotation(start.position + Clearance * Vector3.up, start.rotation);
            float view = (float)distances.View;
            // A streamer that was removed or reset has no distances.
            if (record.suitedView == view && streamer.ViewDistance > 0) return;
            record.suitedView = streamer.ViewDistance = view;
            (streamer.FineDistance, streamer.MiddleDistance) = ((float)distances.Fine, (float)distances.Middle);
            // Fog goes by depth and streaming by distance, which is greater at the sides of the screen.
            (RenderSettings.fogStartDistance, RenderSettings.fogEndDistance) = (0.1f * view, 0.8f * view);
            if (record.walker != null && record.walker.head != null && record.walker.head.TryGetComponent(out Camera eye))
                eye.farClipPlane = view;
            if (SceneView.lastActiveSceneView != null)
                SceneView.lastActiveSceneView.LookAt(start.position, Quaternion.Euler(25, start.eulerAngles.y, 0), 100);
        }

        static Material CreateSky()
        {
            var sky = new Material(Shader.Find("Skybox/Procedural"));
            // It shows beyond the last chunk.
            sky.SetColor("_GroundColor", Haze);
            sky.SetFloat("_Exposure", 1.1f);
            return sky;
        }

        static void AddDaylight(Material sky)
        {
            var sun = new GameObject("Sun").AddComponent<Light>();
            (sun.type, sun.shadows, sun.intensity) = (LightType.Directional, LightShadows.Soft, 1.1f);
            sun.color = new Color(1, 0.96f, 0.88f);
            sun.transform.rotation = Quaternion.Euler(42, 35, 0);
            (RenderSettings.sun, RenderSettings.skybox) = (sun, sky);
            // Unlike the skybox's light, a gradient needs no baking.
            RenderSettings.ambientMode = AmbientMode.Trilight;
            RenderSettings.ambientSkyColor = new Color(0.5f, 0.6f, 0.74f);
            RenderSettings.ambientEquatorColor = new Color(0.5f, 0.55f, 0.6f);
            RenderSettings.ambientGroundColor = new Color(0.28f, 0.27f, 0.24f);
            (RenderSettings.fog, RenderSettings.fogMode, RenderSettings.fogColor) = (true, FogMode.Linear, Haze);
        }

        static Walker AddWalker()
        {
            var holder = new GameObject("Walker");
            var body = holder.AddComponent<CharacterController>();
            (body.height, body.radius, body.center) = (Stature, 0.35f, Stature / 2 * Vector3.up);
            (body.slopeLimit, body.minMoveDistance) = (60, 0);
            var head = GameObjects.Child(holder, "Camera");
            (head.tag, head.transform.localPosition) = ("MainCamera", EyeHeight * Vector3.up);
            head.AddComponent<Camera>().nearClipPlane = 0.2f;
            head.AddComponent<AudioListener>();
            var walker = holder.AddComponent<Walker>();
            walker.head = head.transform;
            return walker;
        }
    }
}
