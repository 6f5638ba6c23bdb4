#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Hybrid.Runtime
{
    /// <summary>Turns any C# value into JSON.</summary>
    internal sealed class JsonEncoder
    {
        private const int GlancedItems = 20;
        private const int GlancedDepth = 4;

        private readonly Strictness _strictness;
        private readonly List<object> _ancestors = new List<object>();

        public JsonEncoder(Strictness strictness) => _strictness = strictness;

        /// <summary>The application's function that gives plain data for its live objects, in the work that is done for it.</summary>
        public static AsyncLocal<Func<object, object?>?> Describe { get; } = new AsyncLocal<Func<object, object?>?>();

        private int MaxItems => _strictness == Strictness.Glance ? GlancedItems : int.MaxValue;

        public Json? Encode(object? value, Shape? shape) => value switch
        {
            null => null,
            string or bool or long => new Json(value),
            int or uint or short or ushort or byte or sbyte => new Json(Convert.ToInt64(value, CultureInfo.InvariantCulture)),
            double real => Real(real),

            // Widening would turn 0.1f into 0.10000000149.
            float real => Real(double.Parse(real.ToString("R", CultureInfo.InvariantCulture), CultureInfo.InvariantCulture)),
            ulong or decimal => JsonReader.Read(Invariant(value)),
            DateTime or DateTimeOffset => new Json(((IFormattable)value).ToString("o", CultureInfo.InvariantCulture)),
            IFormattable part when part.GetType().FullName is "System.DateOnly" or "System.TimeOnly" =>
                new Json(part.ToString("o", CultureInfo.InvariantCulture)),
            char or Enum => new Json(Invariant(value)),
            Json json when _strictness == Strictness.Exact => json,
            Json json => json.Content is HugeInteger ? json : Encode(json.Content, shape),
            Task => Unfit("a Task: await it first"),
            Delegate => Unfit("a function: call it first"),
            _ => Nested(value, shape),
        };

        private static string Invariant(object value) => Convert.ToString(value, CultureInfo.InvariantCulture) ?? "";

        private static object? Property(object owner, string name) => owner.GetType().GetProperty(name)!.GetValue(owner);

        private static bool Is(Type type, Type generic) => type.IsGenericType && type.GetGenericTypeDefinition() == generic;

        private static bool IsMap(Type type) => type.GetInterfaces().Any(face => Is(face, typeof(IReadOnlyDictionary<,>)));

        private Json Real(double real) => _strictness != Strictness.Exact && (double.IsNaN(real) || double.IsInfinity(real))
            ? new Json(Invariant(real))
            : new Json(real);

        private Json Unfit(string what) => _strictness == Strictness.Exact
            ? throw new UnencodableException(what)
            : new Json($"<{what}>");

        private Json? Nested(object value, Shape? shape)
        {
            Guard.Tick();
            foreach (var ancestor in _ancestors)
            {
                if (ReferenceEquals(ancestor, value))
                {
                    return Unfit("a value that contains itself");
                }
            }

            if (_ancestors.Count >= (_strictness == Strictness.Glance ? GlancedDepth : JsonWriter.MaxDepth / 2))
            {
                return Unfit("such deep nesting");
            }

            _ancestors.Add(value);
            var encoded = Composite(value, value.GetType(), shape);
            _ancestors.RemoveAt(_ancestors.Count - 1);
            return encoded;
        }

        private Json? Composite(object value, Type type, Shape? shape) => value switch
        {
            ToolRecord record => Fields(record.Entries(), shape),
            _ when Describe.Value?.Invoke(value) is object plain => Encode(plain, shape),
            Array { Rank: > 1 } grid => Rows(grid, Array.Empty<int>(), shape),
            IList items => Items(items, shape),
            IDictionary map => Fields(map.Keys.Cast<object>().Select(key => (Invariant(key), (object?)map[key])), shape),
            _ when type.Namespace == "System.Text.Json.Nodes" => JsonReader.Read(
                (string)type.GetMethod("ToJsonString")!.Invoke(value, new object?[] { null })!),
            _ when type.FullName == "System.Text.Json.JsonElement" =>
                JsonReader.Read((string)type.GetMethod("GetRawText")!.Invoke(value, null)!),
            _ when type.FullName == "System.Numerics.BigInteger" => JsonReader.Integer(Invariant(value)),
            IEnumerable pairs when IsMap(type) =>
                Fields(pairs.Cast<object>().Select(pair => (Invariant(Property(pair, "Key")!), Property(pair, "Value"))), shape),
            IEnumerable when _strictness == Strictness.Glance && !type.GetInterfaces().Any(face => Is(face, typeof(ISet<>))) =>
                Unfit("a sequence that has not been run"),
            IEnumerable items => Items(items, shape),
            _ when Is(type, typeof(KeyValuePair<,>)) =>
                Fields(new[] { ("key", Property(value, "Key")), ("value", Property(value, "Value")) }, shape),
            _ when type.Namespace == "System" && type.Name.Contains("Tuple`") => Items(Places(value), shape),
            _ => Members(value, type, shape),
        };

        private static IEnumerable<object?> Places(object tuple)
        {
            var type = tuple.GetType();
            for (var place = 1; place <= type.GetGenericArguments().Length; place++)
            {
                var name = place < 8 ? "Item" + place : "Rest";
                var item = type.IsValueType ? type.GetField(name)!.GetValue(tuple) : Property(tuple, name);
                foreach (var part in place < 8 ? new[] { item } : Places(item!))
                {
                    yield return part;
                }
            }
        }

        private Json Members(object value, Type type, Shape? shape)
        {
            var members = DataMembers.Of(type);
            var own = DataMembers.IsFromSnippet(type);
            if (members.Count == 0 && !own)
            {
                return new Json(Invariant(value));
            }

            // The snippet's own types keep their field names, unless only an array will do.
            var vector = DataMembers.AreAxes(members) && (!own || shape is { NeedsArray: true });
            if (vector && shape?.PrefersObject != true)
            {
                return Items(members.Select(member => DataMembers.Read(member, value)), shape);
            }

            string KeyOf(string name) => shape?.KeyOf(name) ?? (vector ? name.ToLowerInvariant() : name);
            return Fields(members.Select(member => (KeyOf(member.Name), DataMembers.Read(member, value))), shape);
        }

        private Json Rows(Array grid, int[] at, Shape? shape)
        {
            var places = Enumerable.Range(0, grid.GetLength(at.Length)).Select(index => at.Append(index).ToArray());
            return Items(places.Select(place =>
                place.Length == grid.Rank ? grid.GetValue(place) : Rows(grid, place, shape?.Item)), shape);
        }

        private Json Items(IEnumerable items, Shape? shape)
        {
            var encoded = new List<Json?>();
            var itemShape = shape?.Item;
            foreach (var item in items)
            {
                Guard.Tick();
                if (encoded.Count == MaxItems)
                {
                    encoded.Add(new Json("..."));
                    break;
                }

                encoded.Add(Encode(item, itemShape));
            }

            return new Json(encoded);
        }

        private Json Fields(IEnumerable<(string Key, object? Value)> fields, Shape? shape)
        {
            var encoded = new Dictionary<string, Json?>();
            foreach (var (key, value) in fields.Take(MaxItems))
            {
                encoded[key] = Encode(value, shape?.Field(key));
            }

            return new Json(encoded);
        }
    }
}
