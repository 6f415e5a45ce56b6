using System;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Serialization;
using Orogen.Levels.Core;

/// <summary>Reads lines such as ["Tile", "level.json", 3], and answers each with a line of JSON.</summary>
static class Program
{
    static readonly JsonSerializerOptions Options = new() { IncludeFields = true, Converters = { new Packed() } };

    static void Main()
    {
        // The package must not depend on how the user's country writes numbers.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        (culture.NumberFormat.NumberDecimalSeparator, culture.NumberFormat.NumberGroupSeparator) = (",", ".");
        CultureInfo.CurrentCulture = culture;
        while (Console.ReadLine() is string line)
            Console.WriteLine(JsonSerializer.Serialize(Reply(JsonSerializer.Deserialize<JsonElement[]>(line)), Options));
    }

    static object Reply(JsonElement[] words)
    {
        try
        {
            var method = typeof(Questions).GetMethod(words[0].GetString());
            var arguments = method.GetParameters().Select((each, i) => words[i + 1].Deserialize(each.ParameterType));
            return new { answer = method.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments.ToArray(), null) };
        }
        catch (LevelException error)
        {
            return new { refusal = error.Message };
        }
        catch (Exception error)
        {
            return new { crash = error.ToString() };
        }
    }

    /// <summary>Writes an array of numbers as its bytes, which NumPy reads exactly.</summary>
    sealed class Packed : JsonConverter<object>
    {
        public override bool CanConvert(Type type) => type.IsArray && type.GetElementType().IsPrimitive;

        public override object Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            throw new NotSupportedException();

        public override void Write(Utf8JsonWriter writer, object value, JsonSerializerOptions options)
        {
            var array = (Array)value;
            var base64 = new byte[Buffer.ByteLength(array)];
            Buffer.BlockCopy(array, 0, base64, 0, base64.Length);
            string type = array.GetType().GetElementType().Name.ToLowerInvariant().Replace("boolean", "bool");
            JsonSerializer.Serialize(writer, new { type, shape = Enumerable.Range(0, array.Rank).Select(array.GetLength), base64 });
        }
    }
}
