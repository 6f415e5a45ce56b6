using Orogen.Levels.Core;
using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>Keeps the chunks, colliders and navmesh of a level around a viewer.</summary>
    // It runs early, so that the ground is there before anything steps on it.
    [DefaultExecutionOrder(-100), DisallowMultipleComponent, AddComponentMenu("")]
    public sealed class LevelStreamer : MonoBehaviour
    {
        [SerializeField, HideInInspector] internal LevelData level;
        [SerializeField, HideInInspector] internal GameObject preview;
        [SerializeField, HideInInspector] internal Transform[] roaming = { };

        [SerializeField, Tooltip("What the level streams around. Empty takes the main camera.")]
        Transform viewer;

        [SerializeField, Min(0), Tooltip("Chunks within this many metres have the finest detail, and a collider.")]
        float fineDistance;

        [SerializeField, Min(0), Tooltip("Chunks within this many metres have the middle detail.")]
        float middleDistance;

        [SerializeField, Min(0), Tooltip("Chunks within this many metres are loaded.")]
        float viewDistance;

        [SerializeField, Range(0, MostNavMeshRadius), Tooltip("How far the navmesh reaches. 0 builds none.")]
        float navMeshRadius = 100;

        [SerializeField, Tooltip("The layers whose static colliders join the land in the navmesh.")]
        LayerMask navMeshLayers = ~0;

        const float MostNavMeshRadius = 1000;

        ChunkStage stage;
        ChunkStream stream;
        TrunkColliders trunks;
        LocalNavMesh navMesh;
        RoamingObjects objects;
        WalkableMap walkable;

        /// <summary>What the level streams around. Null takes the main camera.</summary>
        public Transform Viewer { get => viewer; set => viewer = value; }

        /// <summary>Chunks within this many metres have the finest detail, and a collider.</summary>
        public float FineDistance { get => fineDistance; set => fineDistance = Mathf.Max(value, 0); }

        /// <summary>Chunks within this many metres have the middle detail.</summary>
        public float MiddleDistance { get => middleDistance; set => middleDistance = Mathf.Max(value, 0); }

        /// <summary>Chunks within this many metres are loaded.</summary>
        public float ViewDistance { get => viewDistance; set => viewDistance = Mathf.Max(value, 0); }

        /// <summary>Whether every chunk in view is in the scene.</summary>
        public bool IsLoaded => stream != null && stream.IsSettled;

        /// <summary>Whether the navmesh is up to date with the chunks around the viewer.</summary>
        public bool IsNavMeshReady => navMesh != null && navMesh.IsReady;

        /// <summary>All the ground that the start leads to, from this object's position. Null unless the world has it.</summary>
        public Mesh NavigationMesh => level.navigation;

        /// <summary>Whether the world's walkable map has a position, loaded or not. False without such a map.</summary>
        public bool IsWalkable(Vector3 position)
        {
            if (level.walkable == null) return false;
            var place = position - transform.position;
            return (walkable ??= new WalkableMap(level.walkable.bytes, level.Grid())).Has(place.x, place.z);
        }

        /// <summary>Build the navmesh again, after a gate or scenery of your own has come, gone or moved.</summary>
        public void RefreshNavMesh() => navMesh?.Invalidate();

        /// <summary>The position on the map itself that a position beyond a wrapping edge repeats.</summary>
        public Vector3 OnMap(Vector3 position)
        {
            var place = position - transform.position;
            var (x, z) = level.Grid().OnMap(place.x, place.z);
            return transform.position + new Vector3((float)x, place.y, (float)z);
        }

        void OnEnable()
        {
            if (level == null)
            {
                Debug.LogError("The level's Level.asset is missing. Build the level again.", this);
                enabled = false;
                return;
            }
            if (preview != null) preview.SetActive(false);
            stage = new ChunkStage(level, transform);
        }

        void Start() => Update();

        void Update()
        {
            var followed = viewer != null ? viewer : Camera.main != null ? Camera.main.transform : null;
            if (followed == null) return;
            var place = followed.position - transform.position;
            (objects ??= new RoamingObjects(stage.Grid, roaming)).Follow(followed.position);
            stream ??= new ChunkStream(stage.Grid, stage);
            stream.Update(place.x, place.z, new ViewDistances(fineDistance, middleDistance, viewDistance));
            if (level.HasOwnPlants) (trunks ??= new TrunkColliders(level, stage)).Update(place);
            if (navMeshRadius > 0)
                (navMesh ??= new LocalNavMesh(level, stage, stream)).Update(place, navMeshRadius, navMeshLayers);
            else CloseNavMesh();
        }

        void OnDisable()
        {
            CloseNavMesh();
            stage?.Close();
            (stage, stream, trunks, objects, walkable) = (null, null, null, null, null);
        }

        void CloseNavMesh()
        {
            navMesh?.Close();
            navMesh = null;
        }
    }
}
