using System;

namespace Orogen.Levels.Core
{
    /// <summary>How far from the viewer chunks have their finest and middle detail, and are there at all.</summary>
    internal readonly struct ViewDistances
    {
        public const int Unloaded = 3;

        public readonly double Fine, Middle, View;

        public ViewDistances(double fine, double middle, double view) => (Fine, Middle, View) = (fine, middle, view);

        public static ViewDistances Suiting(ChunkGrid grid)
        {
            double chunk = Math.Min(grid.ChunkSize, Math.Max(grid.Width, grid.Length));
            double view = Math.Min(8 * chunk, 2 * Math.Max(grid.Width, grid.Length));
            return new ViewDistances(Math.Min(chunk, view / 4), Math.Min(3 * chunk, view / 2), view);
        }

        /// <summary>From 0, the finest, to 2, or Unloaded.</summary>
        public int DetailAt(double distance) =>
            distance > View ? Unloaded : distance <= Fine ? 0 : distance <= Middle ? 1 : 2;
    }
}
