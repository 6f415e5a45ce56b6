using System.Collections.Generic;
using System.IO;
using System.Linq;
using Orogen.Levels.Core;

/// <summary>What the tests can ask. Each calls the package as its Unity side does, and judges nothing.</summary>
static class Questions
{
    public static object Check(string path)
    {
        var level = Manifest.Load(path);
        ExportCheck.Run(level, _ => { });
        return level;
    }

    public static object Layout(string path)
    {
        var level = Manifest.Load(path);
        var layout = new AssetLayout(level, null);
        return new { layout.Folder, Planned = layout.Planned(), Resources = level.Chunks.Select(layout.Resource) };
    }

    public static object Scene(string path) => new ScenePlan(Manifest.Load(path)).Objects.Select(each =>
        new { each.Key, each.Parent, each.Name, each.Position, each.Roams, each.Feature?.List, each.Feature?.Index, each.Pose });

    public static object Walkable(string path, double[][] places)
    {
        var level = Manifest.Load(path);
        var map = level.Folder.Read(level.Navigation.Walkable, file => new WalkableMap(file, level.Grid));
        return places.Select(place => map.Has(place[0], place[1])).ToArray();
    }

    public static object Laps(string path, double x, double z, double toX, double toZ) =>
        Manifest.Load(path).Grid.LapsToward(x, z, toX, toZ);

    public static object Tiles(string path)
    {
        var level = Manifest.Load(path);
        var details = DetailLayer.Of(level);
        int resolution = DetailLayer.Resolution(level.Grid, details);
        return level.Chunks.Select(chunk =>
        {
            var tile = new TerrainTile(level, chunk);
            return new
            {
                Heights = tile.Heights(),
                Weights = tile.Weights(),
                Ground = tile.Ground(),
                Trees = Rows(tile.Trees()),
                Details = details.ToDictionary(each => each.Species, each => each.Counts(chunk, resolution, tile.Ground())),
            };
        }).ToList();
    }

    public static object DetailCells(string path, double side, int across) => DetailLayer.Resolution(
        new ChunkGrid(side, across, across, side * across, side * across, false, false),
        DetailLayer.Of(Manifest.Load(path)));

    public static object Meshes(string path) => Glb.Read(File.ReadAllBytes(path));

    public static object Plants(string path) => Rows(AllPlants(Manifest.Load(path)));

    public static object Pixels(string path)
    {
        var image = new Png(File.ReadAllBytes(path));
        var pixels = new int[image.Height, image.Width, image.Channels];
        for (int z = 0; z < image.Height; z++)
            for (int x = 0; x < image.Width; x++)
                for (int channel = 0; channel < image.Channels; channel++) pixels[z, x, channel] = image[z, x, channel];
        return pixels;
    }

    /// <summary>Store the only feature's values as a marker does, and read each back in every way.</summary>
    public static object Marker(string features)
    {
        var feature = FeatureEntry.ReadAll(Json.Parse(features)).Single();
        return feature.Keys.Zip(feature.Values).ToDictionary(each => each.First, each =>
        {
            var value = Json.Parse(each.Second);
            return new { Json = each.Second, Text = value.IsText ? value.Text : null, Numbers = value.Flattened().ToList() };
        });
    }

    public static object Safe(string name) => SafeName.Of(name);
    public static object ScreenHeights(double size, double[] distances) => LodHeights.At(size, distances);

    /// <summary>Keep the ledger through a build, which finds and leaves these GUIDs at these paths.</summary>
    public static object Build(
        string text, List<string> planned, Dictionary<string, string> before, Dictionary<string, string> after)
    {
        var project = before;
        var ledger = new Ledger("Level", text, path => project.GetValueOrDefault(path));
        ledger.Claim(planned);
        string claimed = ledger.Text;
        project = after;
        var deleted = ledger.Stale(planned);
        deleted.ForEach(path => project.Remove(path));
        ledger.Settle(planned);
        return new { Claimed = claimed, Deleted = deleted, Settled = ledger.Text };
    }

    /// <summary>Stream for a frame at each place, and return what the stage was told in each.</summary>
    public static object Walk(string path, double[] distances, int loadingFrames, double[][] places)
    {
        var (grid, stage) = (Manifest.Load(path).Grid, new RecordingStage(loadingFrames));
        var (stream, square) = (new ChunkStream(grid, stage), new FollowingSquare());
        return places.Select(place =>
        {
            var orders = stage.NextFrame();
            stream.Update(place[0], place[1], new ViewDistances(distances[0], distances[1], distances[2]));
            square.Follow(grid, place[0], place[1], 100);
            return new { Orders = orders, stream.IsSettled, AwaitsNear = stream.Awaits(square.Chunks) };
        }).ToList();
    }

    public static object Neighbour(string path, int column, int row, int east, int north) =>
        Manifest.Load(path).Grid.Neighbour(new ChunkCopy(column, row, 0, 0), east, north);

    public static object OnMap(string path, double x, double z) => Manifest.Load(path).Grid.OnMap(x, z);

    public static object Follow(string path, double radius, double[][] places)
    {
        var (grid, square) = (Manifest.Load(path).Grid, new FollowingSquare());
        return places.Select(place =>
            new { Moved = square.Follow(grid, place[0], place[1], radius), square.X, square.Z, square.HalfSide }).ToList();
    }

    public static object Drawn(string path, float[] eye, float stretch)
    {
        var (level, canvas) = (Manifest.Load(path), new RecordingCanvas());
        var distances = level.Prototypes.Select(each => each.Distances.Select(far => (float)far).ToArray()).ToArray();
        new PlantGrid(AllPlants(level)).Draw(eye[0], eye[1], eye[2], distances, stretch, canvas);
        return new { Plants = Rows(canvas.Plants.ToArray()), canvas.Lods };
    }

    public static object Trunks(string path, float x, float z, float halfSide)
    {
        var (level, found) = (Manifest.Load(path), new List<Plant>());
        var solid = level.Prototypes.Select(each => each.TrunkRadius > 0).ToArray();
        new PlantGrid(AllPlants(level)).Collect(x, z, halfSide, solid, found);
        return Rows(found.ToArray());
    }

    public static object Flooded(string path, double x, double z, double halfSide, double shiftX)
    {
        var (level, cover) = (Manifest.Load(path), new WaterCover(x, z, halfSide));
        foreach (var entry in level.Chunks.SelectMany(chunk => chunk.Meshes).Where(mesh => mesh.IsWater))
        {
            var mesh = level.Folder.Read(entry.File, Glb.Read)[entry.Name];
            cover.Add(mesh.Positions, mesh.Triangles, shiftX, 0, entry.Surface == Surface.Sea);
        }
        return cover.Strips().Select(each => new { each.West, each.East, each.South, each.North, each.Level }).ToList();
    }

    /// <summary>Lay a level sheet of water over a square of a level's caves for each height.</summary>
    public static object OverCaves(string path, float x, float z, float halfSide, float[] heights, bool isSea)
    {
        var (level, cover) = (Manifest.Load(path), new WaterCover(x, z, halfSide));
        foreach (var entry in level.Chunks.Where(chunk => chunk.Caves != null).Select(chunk => chunk.Caves.Collider))
        {
            var mesh = level.Folder.Read(entry.File, Glb.Read)[entry.Name];
            cover.AddCaves(mesh.Positions, mesh.Triangles, 0, 0);
        }
        float far = 4 * halfSide;
        foreach (float y in heights)
            cover.Add(new[] { -far, y, -far, 0, y, far, far, y, -far }, new[] { 0, 1, 2 }, x, z, isSea);
        return cover.Strips().ToList();
    }

    static Plant[] AllPlants(Manifest level) => level.Chunks.SelectMany(chunk => InstanceFile.Read(level, chunk)).ToArray();

    static float[] Rows(Plant[] plants) =>
        plants.SelectMany(plant => new[] { plant.X, plant.Y, plant.Z, plant.Yaw, plant.Scale, plant.Prototype }).ToArray();
}
