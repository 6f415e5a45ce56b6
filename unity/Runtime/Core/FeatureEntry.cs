using System.Linq;

namespace Orogen.Levels.Core
{
    /// <summary>An entry of any list in "features": a line if it has points, or else a site.</summary>
    internal sealed class FeatureEntry
    {
        public readonly string List, Label, Kind, Resource;
        public readonly int Index;
        public readonly int? Id;
        public readonly double[] Position;
        public readonly double Yaw;
        public readonly double[][] Points;

        /// <summary>Every key but "points", and its value as JSON.</summary>
        public readonly string[] Keys, Values;

        public static FeatureEntry[] ReadAll(Json features) =>
            features.IsNull
                ? new FeatureEntry[0]
                : features.Keys
                    .Where(list => features[list].IsList)
                    .SelectMany(list => features[list].Items.Select(
                        (entry, i) => entry.IsObject ? new FeatureEntry(list, i, entry) : null))
                    .Where(feature => feature != null)
                    .ToArray();

        FeatureEntry(string list, int index, Json json)
        {
            (List, Index) = (list, index);
            Kind = json["kind"].IsText ? json["kind"].Text : null;
            Resource = json["resource"].IsText ? json["resource"].Text : null;
            if (json["id"].IsNumber) Id = (int)json["id"].Number;
            Label = json["name"].IsText ? json["name"].Text : $"{Kind ?? list} {Id ?? index}";
            Points = json["points"].ItemsOrNone.Select(point => point.Numbers(3)).ToArray();
            Position = json["position"].IsNull ? Points.FirstOrDefault() ?? new double[3] : json["position"].Numbers(3);
            Yaw = json["yaw_degrees"].IsNumber ? json["yaw_degrees"].Number : 0;
            Keys = json.Keys.Where(key => key != "points").ToArray();
            Values = Keys.Select(key => json[key].ToJson()).ToArray();
        }
    }
}
