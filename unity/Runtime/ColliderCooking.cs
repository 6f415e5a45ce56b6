using System.Collections.Generic;
using Unity.Jobs;
using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>Prepares the meshes of chunks for physics on worker threads, which spares a frame the work.</summary>
    internal sealed class ColliderCooking
    {
        struct Cook : IJob
        {
#if UNITY_6000_3_OR_NEWER
            readonly EntityId mesh;

            public Cook(Mesh raw) => mesh = raw.GetEntityId();
#else
            readonly int mesh;

            public Cook(Mesh raw) => mesh = raw.GetInstanceID();
#endif

            public void Execute() => Physics.BakeMesh(mesh, false);
        }

        // By the chunk's index, since its copies share their meshes, and only one thread may cook each.
        readonly Dictionary<int, JobHandle> jobs = new Dictionary<int, JobHandle>();

        public void Begin(int index, params Collider[] colliders)
        {
            if (jobs.ContainsKey(index)) return;
            JobHandle last = default;
            foreach (var each in colliders)
                if (each != null && each is MeshCollider collider && collider.sharedMesh != null)
                    last = new Cook(collider.sharedMesh).Schedule(last);
            jobs[index] = last;
            JobHandle.ScheduleBatchedJobs();
        }

        /// <summary>Call it before a collider is switched on, which cooks a mesh that no job has.</summary>
        public void Finish(int index)
        {
            if (jobs.TryGetValue(index, out var job)) job.Complete();
            jobs[index] = default;
        }

        /// <summary>Call it before a mesh may be unloaded.</summary>
        public void Forget(int index)
        {
            Finish(index);
            jobs.Remove(index);
        }

        public void FinishAll()
        {
            foreach (var job in jobs.Values) job.Complete();
        }
    }
}
