using System;
using System.Text;

namespace Orogen.Levels.Core
{
    /// <summary>A plant or rock. Its yaw is in radians, clockwise from above.</summary>
    internal struct Plant
    {
        public float X, Y, Z, Scale, Yaw;
        public int Prototype;
    }

    internal static class InstanceFile
    {
        const int HeaderBytes = 12, RecordBytes = 20;

        public static Plant[] Read(byte[] file, int prototypeCount)
        {
            if (file.Length < HeaderBytes || Encoding.ASCII.GetString(file, 0, 4) != "OINS")
                throw new LevelException("It is not an instance file.");
            if (BitConverter.ToUInt32(file, 4) != 1) throw new LevelException("Its version is not 1.");
            long count = BitConverter.ToUInt32(file, 8);
            if (file.Length < HeaderBytes + RecordBytes * count) throw new LevelException("It is cut short.");
            var plants = new Plant[count];
            for (int i = 0, at = HeaderBytes; i < count; i++, at += RecordBytes)
            {
                var plant = plants[i] = new Plant
                {
                    X = BitConverter.ToSingle(file, at),
                    Y = BitConverter.ToSingle(file, at + 4),
                    Z = BitConverter.ToSingle(file, at + 8),
                    Scale = BitConverter.ToSingle(file, at + 12),
                    Yaw = (float)(BitConverter.ToUInt16(file, at + 16) * (2 * Math.PI / 65536)),
                    Prototype = BitConverter.ToUInt16(file, at + 18),
                };
                if (plant.Prototype >= prototypeCount) throw new LevelException("It names a prototype that is not there.");
                float sum = plant.X + plant.Y + plant.Z + plant.Scale;
                if (float.IsNaN(sum) || float.IsInfinity(sum)) throw new LevelException("It is damaged.");
            }
            return plants;
        }

        public static Plant[] Read(Manifest level, ChunkEntry chunk) => Read(level, chunk.Instances, chunk.InstanceCount);

        public static Plant[] Read(Manifest level, CavesEntry caves) => Read(level, caves.Instances, caves.InstanceCount);

        static Plant[] Read(Manifest level, string name, int count) =>
            name == null ? new Plant[0] : level.Folder.Read(name, file =>
            {
                var plants = Read(file, level.Prototypes.Length);
                return plants.Length == count
                    ? plants
                    : throw new LevelException($"It holds {plants.Length} instances, not {count}.");
            });
    }
}
