using System;

namespace Orogen.Levels.Core
{
    /// <summary>An image of where a character can stand, whose corner pixels lie on the map's corners.</summary>
    internal sealed class WalkableMap
    {
        readonly Png image;
        readonly ChunkGrid grid;

        public WalkableMap(byte[] file, ChunkGrid grid) => (image, this.grid) = (new Png(file), grid);

        public bool Has(double x, double z)
        {
            (x, z) = grid.OnMap(x, z);
            if (!(x >= 0 && x <= grid.Width && z >= 0 && z <= grid.Length)) return false;
            int column = (int)Math.Round(x / grid.Width * (image.Width - 1));
            return image[(int)Math.Round(z / grid.Length * (image.Height - 1)), column] > 127;
        }
    }
}
