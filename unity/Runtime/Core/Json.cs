using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Orogen.Levels.Core
{
    /// <summary>
    /// A JSON value. Asking for the wrong type throws an error that names its key.
    /// It uses Newtonsoft's tokens and never its serializer, whose reflection IL2CPP's code stripping breaks.
    /// </summary>
    internal readonly struct Json
    {
        static readonly JsonLoadSettings Loading = new JsonLoadSettings { LineInfoHandling = LineInfoHandling.Ignore };

        /// <summary>Null for a missing member.</summary>
        readonly JToken token;

        readonly string key;

        Json(JToken token, string key) => (this.token, this.key) = (token, key);

        public static Json Parse(string text)
        {
            using var reader = new PlainReader(text.TrimStart('\uFEFF'));
            try
            {
                var document = JToken.ReadFrom(reader, Loading);
                // Reading on throws if anything but white space follows the document.
                reader.Read();
                return new Json(document, null);
            }
            catch (JsonReaderException error)
            {
                throw new LevelException($"The JSON is cut short or has a mistake. {error.Message}");
            }
        }

        public static Json Parse(byte[] bytes, int start, int count)
        {
            try
            {
                return Parse(new UTF8Encoding(false, true).GetString(bytes, start, count));
            }
            catch (DecoderFallbackException)
            {
                throw new LevelException("The text is not UTF-8.");
            }
        }

        JTokenType Type => token?.Type ?? JTokenType.Null;

        public bool IsNull => Type == JTokenType.Null;
        public bool IsTrue => Type == JTokenType.Boolean && (bool)token;
        public bool IsText => Type == JTokenType.String;
        public bool IsNumber => Type is JTokenType.Integer or JTokenType.Float;
        public bool IsList => Type == JTokenType.Array;
        public bool IsObject => Type == JTokenType.Object;

        JArray AsList => token as JArray ?? throw Wrong("a list");
        JObject AsObject => token as JObject ?? throw Wrong("an object");

        public string Text => IsText ? (string)token : throw Wrong("text");
        public string TextOrNull => IsNull ? null : Text;
        public double Positive => Number > 0 ? Number : throw Wrong("above 0");
        public List<Json> ItemsOrNone => IsNull ? new List<Json>() : Items;
        public IEnumerable<string> Keys => AsObject.Properties().Select(member => member.Name);

        // Newtonsoft reads integers that are too large for a double.
        public double Number =>
            IsNumber && (double)token is var number && !double.IsInfinity(number) ? number : throw Wrong("a number");

        public List<Json> Items
        {
            get
            {
                var items = new List<Json>(AsList.Count);
                foreach (var item in AsList) items.Add(new Json(item, key));
                return items;
            }
        }

        /// <summary>A missing member reads as null.</summary>
        public Json this[string name] => new Json(AsObject[name], name);

        public Json this[Json index] => new Json(AsList[index.Whole(0, AsList.Count - 1)], key);

        public int Whole(int low = 0, int high = int.MaxValue) =>
            Number >= low && Number <= high && Number == Math.Floor(Number)
                ? (int)Number
                : throw Wrong(FormattableString.Invariant($"a whole number from {low} to {high}"));

        public double[] Numbers(int count) =>
            AsList.Count == count
                ? Items.Select(item => item.Number).ToArray()
                : throw Wrong($"a list of {count} numbers");

        /// <summary>Every number in the value, however deeply its lists are nested.</summary>
        public IEnumerable<double> Flattened() =>
            IsNumber ? new[] { Number }
            : IsList ? Items.SelectMany(item => item.Flattened())
            : Enumerable.Empty<double>();

        /// <summary>The value as JSON, on one line.</summary>
        public string ToJson() => IsNull ? "null" : token.ToString(Formatting.None);

        public LevelException Wrong(string wanted) =>
            new LevelException($"{(key == null ? "The content" : $"\"{key}\"")} must be {wanted}.");

        /// <summary>Keeps text that looks like a date as text, and refuses JavaScript's values, such as NaN.</summary>
        sealed class PlainReader : JsonTextReader
        {
            public PlainReader(string text) : base(new StringReader(text)) =>
                (DateParseHandling, MaxDepth) = (DateParseHandling.None, 100);

            public override bool Read()
            {
                bool found = base.Read();
                if (TokenType is JsonToken.Comment or JsonToken.Undefined or JsonToken.StartConstructor
                    || (Value is double number && (double.IsNaN(number) || double.IsInfinity(number))))
                    throw new JsonReaderException(
                        $"JSON has no such value. Path '{Path}', line {LineNumber}, position {LinePosition}.");
                return found;
            }
        }
    }
}
