using System;
using System.Collections.Generic;

namespace Orogen.Levels.Core
{
    /// <summary>A chunk in one of a wrapping level's repeats. Lap 0 is the map itself.</summary>
    internal readonly struct ChunkCopy : IEquatable<ChunkCopy>
    {
        public readonly int Column, Row, LapX, LapZ;

        public ChunkCopy(int column, int row, int lapX, int lapZ) =>
            (Column, Row, LapX, LapZ) = (column, row, lapX, lapZ);

        public bool Equals(ChunkCopy other) =>
            Column == other.Column && Row == other.Row && LapX == other.LapX && LapZ == other.LapZ;

        public override bool Equals(object other) => other is ChunkCopy copy && Equals(copy);
        public override int GetHashCode() => Column + 251 * (Row + 251 * (LapX + 251 * LapZ));
    }

    /// <summary>Where chunks lie. A level repeats after its size, which its last chunks may overshoot.</summary>
    internal sealed class ChunkGrid
    {
        // Bounds the work when a small wrapping level is given a vast view.
        const int FarthestChunks = 64;

        public readonly double ChunkSize, Width, Length;
        public readonly int Columns, Rows;
        public readonly bool WrapsX, WrapsZ;

        /// <summary>How far facets and water reach over their chunk's border.</summary>
        public readonly double Overhang;

        public ChunkGrid(
            double chunkSize, int columns, int rows, double width, double length, bool wrapsX, bool wrapsZ,
            double overhang = 0)
        {
            (ChunkSize, Columns, Rows, Width, Length) = (chunkSize, columns, rows, width, length);
            (WrapsX, WrapsZ, Overhang) = (wrapsX, wrapsZ, overhang);
        }

        public int IndexOf(ChunkCopy copy) => copy.Row * Columns + copy.Column;

        /// <summary>The place on the map itself that a place in any lap repeats.</summary>
        public (double X, double Z) OnMap(double x, double z) =>
            (WrapsX ? x - Math.Floor(x / Width) * Width : x, WrapsZ ? z - Math.Floor(z / Length) * Length : z);

        /// <summary>The shift, by whole laps, that brings a place nearest to another.</summary>
        public (double East, double North) LapsToward(double x, double z, double toX, double toZ) => (
            WrapsX ? Math.Round((toX - x) / Width) * Width : 0, WrapsZ ? Math.Round((toZ - z) / Length) * Length : 0);

        public double Distance(ChunkCopy copy, double x, double z)
        {
            double east = Gap(x - copy.LapX * Width, copy.Column, Width);
            double north = Gap(z - copy.LapZ * Length, copy.Row, Length);
            return Math.Sqrt(east * east + north * north);
        }

        /// <summary>Fill the list with the copies that touch a square.</summary>
        public void Touching(double x, double z, double halfSide, List<ChunkCopy> found)
        {
            found.Clear();
            if (double.IsNaN(x + z + halfSide) || Math.Abs(x) + Math.Abs(z) > 1e9) return;
            var (west, east) = Span(x, halfSide, Width, Columns, WrapsX);
            var (south, north) = Span(z, halfSide, Length, Rows, WrapsZ);
            for (long up = south; up <= north; up++)
                for (long across = west; across <= east; across++) found.Add(At(across, up));
        }

        /// <summary>The copy that shares a whole edge, which an overshooting chunk does not.</summary>
        public ChunkCopy? Neighbour(ChunkCopy copy, int east, int north)
        {
            var next = At((long)copy.LapX * Columns + copy.Column + east, (long)copy.LapZ * Rows + copy.Row + north);
            bool joinsX = next.LapX == copy.LapX || (WrapsX && Fits(Columns, Width));
            bool joinsZ = next.LapZ == copy.LapZ || (WrapsZ && Fits(Rows, Length));
            return joinsX && joinsZ ? next : (ChunkCopy?)null;
        }

        /// <summary>How far a rectangle reaches out of a chunk.</summary>
        public double Beyond(int column, int row, double west, double south, double east, double north) =>
            Math.Max(Outside(column, west, east, Width), Outside(row, south, north, Length));

        double Outside(int index, double low, double high, double size) =>
            Math.Max(0, Math.Max(index * ChunkSize - low, high - Math.Min((index + 1) * ChunkSize, size)));

        double Gap(double place, int index, double size) => Math.Max(0, Outside(index, place, place, size) - Overhang);

        bool Fits(int count, double size) => Math.Abs(count * ChunkSize - size) < 1e-5 * size;

        // Along an axis, chunks are numbered on through the laps.
        ChunkCopy At(long across, long up)
        {
            long lapX = (long)Math.Floor((double)across / Columns), lapZ = (long)Math.Floor((double)up / Rows);
            return new ChunkCopy((int)(across - lapX * Columns), (int)(up - lapZ * Rows), (int)lapX, (int)lapZ);
        }

        (long, long) Span(double middle, double half, double size, int count, bool wraps)
        {
            half = Math.Min(half + Overhang, wraps ? FarthestChunks * Math.Min(ChunkSize, size) : 1e9);
            long first = NumberAt(middle - half, size, count), last = NumberAt(middle + half, size, count);
            return wraps ? (first, last) : (Math.Max(first, 0), Math.Min(last, count - 1));
        }

        long NumberAt(double place, double size, int count)
        {
            double lap = Math.Floor(place / size);
            return (long)lap * count + Math.Min((long)((place - lap * size) / ChunkSize), count - 1);
        }
    }
}
