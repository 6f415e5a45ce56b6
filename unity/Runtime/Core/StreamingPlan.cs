using System;
using System.Collections.Generic;

namespace Orogen.Levels.Core
{
    internal struct WantedChunk
    {
        public ChunkCopy Copy;
        public double Distance;

        /// <summary>From 0, the finest, to 2.</summary>
        public int Detail;
    }

    /// <summary>Which chunks to hold around a moving position, and at which detail.</summary>
    internal sealed class StreamingPlan
    {
        /// <summary>Nearest first.</summary>
        public readonly List<WantedChunk> Wanted = new List<WantedChunk>();

        /// <summary>What the last update let go.</summary>
        public readonly List<ChunkCopy> Dropped = new List<ChunkCopy>();

        /// <summary>How far past a limit a chunk keeps its detail, so that pacing about changes nothing.</summary>
        public readonly double Slack;

        readonly ChunkGrid grid;
        readonly List<ChunkCopy> candidates = new List<ChunkCopy>();
        Dictionary<ChunkCopy, int> held = new Dictionary<ChunkCopy, int>();
        Dictionary<ChunkCopy, int> before = new Dictionary<ChunkCopy, int>();

        public StreamingPlan(ChunkGrid grid) => (this.grid, Slack) = (grid, grid.ChunkSize / 5);

        public void Update(double x, double z, ViewDistances distances)
        {
            (before, held) = (held, before);
            held.Clear();
            Wanted.Clear();
            grid.Touching(x, z, distances.View + Slack, candidates);
            foreach (var copy in candidates)
            {
                double distance = grid.Distance(copy, x, z);
                if (!before.TryGetValue(copy, out int detail)) detail = ViewDistances.Unloaded;
                detail = Math.Max(detail, distances.DetailAt(distance - Slack));
                detail = Math.Min(detail, distances.DetailAt(distance));
                if (detail == ViewDistances.Unloaded) continue;
                held[copy] = detail;
                Wanted.Add(new WantedChunk { Copy = copy, Distance = distance, Detail = detail });
            }
            Wanted.Sort((one, other) => one.Distance.CompareTo(other.Distance));
            Dropped.Clear();
            foreach (var each in before)
                if (!held.ContainsKey(each.Key)) Dropped.Add(each.Key);
        }
    }
}
