using System;
using System.Collections.Generic;

namespace Orogen.Levels.Core
{
    internal struct WaterStrip
    {
        public double West, East, South, North, Level;

        /// <summary>The ceiling of a cave that runs under the water, or null.</summary>
        public double? Bottom;
    }

    /// <summary>The water in a square as level rectangles, since a navmesh is marked by boxes.</summary>
    internal sealed class WaterCover
    {
        public const double Cell = 2, LevelStep = 0.05;
        const int Dry = int.MinValue;

        // A ceiling closer under the surface is the undercut wall of a pool.
        const double ThinnestRoof = 1;

        struct Corner
        {
            public double X, Y, Z;
        }

        readonly int firstColumn, firstRow, side;
        readonly int[] levels;
        readonly List<double>[] ceilings;

        // The levels of water over caves, which may hold water of their own.
        readonly Dictionary<(int Cell, double Bottom), int> perched = new Dictionary<(int, double), int>();

        public WaterCover(double x, double z, double halfSide)
        {
            (firstColumn, firstRow) = ((int)Math.Floor((x - halfSide) / Cell), (int)Math.Floor((z - halfSide) / Cell));
            side = (int)Math.Ceiling(2 * halfSide / Cell) + 1;
            (levels, ceilings) = (new int[side * side], new List<double>[side * side]);
            for (int i = 0; i < levels.Length; i++) levels[i] = Dry;
        }

        /// <summary>Note the ceilings of a cave mesh, below which fresh water does not reach. Call it first.</summary>
        public void AddCaves(float[] positions, int[] triangles, double shiftX, double shiftZ)
        {
            foreach (var (a, b, c, area) in InCells(positions, triangles, shiftX, shiftZ))
            {
                if (area < 0) continue;
                // Every cell that it touches, or the boxes beside a narrow passage would close it.
                var (west, east) = Range(a.X, b.X, c.X, 0.5);
                var (south, north) = Range(a.Z, b.Z, c.Z, 0.5);
                for (int z = south; z <= north; z++)
                    for (int x = west; x <= east; x++)
                        (ceilings[z * side + x] ??= new List<double>()).Add(Math.Max(a.Y, Math.Max(b.Y, c.Y)));
            }
        }

        /// <summary>Mark the cells whose middle lies under a triangle of the surface. The sea fills caves too.</summary>
        public void Add(float[] positions, int[] triangles, double shiftX, double shiftZ, bool isSea)
        {
            foreach (var (a, b, c, area) in InCells(positions, triangles, shiftX, shiftZ))
            {
                var (west, east) = Range(a.X, b.X, c.X, 0);
                var (south, north) = Range(a.Z, b.Z, c.Z, 0);
                for (int z = south; z <= north; z++)
                    for (int x = west; x <= east; x++)
                    {
                        double toB = ((x - a.X) * (c.Z - a.Z) - (c.X - a.X) * (z - a.Z)) / area;
                        double toC = ((b.X - a.X) * (z - a.Z) - (x - a.X) * (b.Z - a.Z)) / area;
                        if (toB < -1e-6 || toC < -1e-6 || toB + toC > 1 + 1e-6) continue;
                        int level = (int)Math.Round((a.Y + toB * (b.Y - a.Y) + toC * (c.Y - a.Y)) / LevelStep);
                        Mark(z * side + x, level, isSea);
                    }
            }
        }

        public IEnumerable<WaterStrip> Strips()
        {
            for (int z = 0; z < side; z++)
                for (int x = 0, end; x < side; x = end)
                {
                    int level = levels[z * side + x];
                    for (end = x + 1; end < side && levels[z * side + end] == level;) end++;
                    if (level != Dry) yield return Strip(z * side + x, end - x, level, null);
                }
            foreach (var each in perched) yield return Strip(each.Key.Cell, 1, each.Value, each.Key.Bottom);
        }

        void Mark(int cell, int level, bool isSea)
        {
            double? bottom = null;
            if (!isSea && ceilings[cell] != null)
                foreach (double ceiling in ceilings[cell])
                    if (ceiling < level * LevelStep - ThinnestRoof) bottom = Math.Max(bottom ?? ceiling, ceiling);
            if (bottom == null) levels[cell] = Math.Max(levels[cell], level);
            else if (!perched.TryGetValue((cell, bottom.Value), out int known) || known < level)
                perched[(cell, bottom.Value)] = level;
        }

        WaterStrip Strip(int cell, int length, int level, double? bottom) => new WaterStrip
        {
            West = (firstColumn + cell % side) * Cell,
            East = (firstColumn + cell % side + length) * Cell,
            South = (firstRow + cell / side) * Cell,
            North = (firstRow + cell / side + 1) * Cell,
            Level = level * LevelStep,
            Bottom = bottom,
        };

        // X and Z count cells from the middle of the first. A triangle that faces up has a negative area.
        IEnumerable<(Corner A, Corner B, Corner C, double Area)> InCells(
            float[] positions, int[] triangles, double shiftX, double shiftZ)
        {
            Corner At(int i) => new Corner
            {
                X = (positions[3 * triangles[i]] + shiftX) / Cell - firstColumn - 0.5,
                Y = positions[3 * triangles[i] + 1],
                Z = (positions[3 * triangles[i] + 2] + shiftZ) / Cell - firstRow - 0.5,
            };

            for (int i = 0; i < triangles.Length; i += 3)
            {
                var (a, b, c) = (At(i), At(i + 1), At(i + 2));
                double area = (b.X - a.X) * (c.Z - a.Z) - (c.X - a.X) * (b.Z - a.Z);
                if (area != 0) yield return (a, b, c, area);
            }
        }

        (int, int) Range(double a, double b, double c, double margin) => (
            (int)Math.Max(Math.Ceiling(Math.Min(a, Math.Min(b, c)) - margin), 0),
            (int)Math.Min(Math.Floor(Math.Max(a, Math.Max(b, c)) + margin), side - 1));
    }
}
