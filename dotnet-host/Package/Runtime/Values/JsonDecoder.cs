#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Hybrid.Runtime
{
    /// <summary>Turns JSON into a given C# type, and refuses where that would lose something.</summary>
    internal static class JsonDecoder
    {
        public static object? Decode(Json? value, Type type, int depth = 0)
        {
            if (value is null)
            {
                return !type.IsValueType || Nullable.GetUnderlyingType(type) != null
                    ? null
                    : throw new InvalidCastException($"The value null cannot be read as {type.Name}.");
            }

            type = Nullable.GetUnderlyingType(type) ?? type;
            return type == typeof(Json) ? value
                : type == typeof(string) ? value.ToString()
                : type == typeof(object) ? (value.Content is IConvertible ? value.Content : value)
                : type.IsEnum ? Enum.Parse(type, value.ToString(), ignoreCase: true)
                : type.IsPrimitive || type == typeof(decimal) ? Scalar(value, type)
                : depth > JsonWriter.MaxDepth ? throw value.Unfit("is nested too deeply")
                : Composite(value, type, depth + 1);
        }

        /// <summary>What stands for a null where none may be. Tools give null for infinity, so zero would mislead.</summary>
        public static T Missing<T>() => typeof(T) == typeof(double) ? (T)(object)double.NaN : default!;

        private static object Scalar(Json value, Type type)
        {
            var real = type == typeof(double) || type == typeof(float) || type == typeof(decimal);
            var fits = value.Content switch
            {
                bool => type == typeof(bool),
                string text => type == typeof(char) && text.Length == 1,
                double number when !real => type != typeof(bool) && Math.Floor(number) == number,
                _ => value.Kind == JsonKind.Number && type != typeof(bool),
            };
            try
            {
                return fits
                    ? Convert.ChangeType(value.Content is HugeInteger huge ? huge.Digits : value.Content,
                        type, CultureInfo.InvariantCulture)
                    : throw Unreadable(value, type);
            }
            catch (OverflowException)
            {
                throw Unreadable(value, type);
            }
        }

        private static object Composite(Json value, Type type, int depth)
        {
            if (type.IsSubclassOf(typeof(ToolRecord)))
            {
                var record = (ToolRecord)Activator.CreateInstance(type)!;
                record.Load(value);
                return record;
            }

            if (type.IsArray)
            {
                return Items(value, type.GetElementType()!, depth);
            }

            if (value.Content is string text)
            {
                return type == typeof(Guid) ? Guid.Parse(text)
                    : type == typeof(DateTime) ? DateTime.Parse(text, CultureInfo.InvariantCulture, DateTimeStyles.RoundtripKind)
                    : type == typeof(DateTimeOffset) ? DateTimeOffset.Parse(text, CultureInfo.InvariantCulture)
                    : type == typeof(TimeSpan) ? (object)TimeSpan.Parse(text, CultureInfo.InvariantCulture)
                    : throw Unreadable(value, type);
            }

            return (typeof(IEnumerable).IsAssignableFrom(type) ? type.GetGenericArguments() : null) switch
            {
                { Length: 1 } item => Activator.CreateInstance(
                    type.IsInterface ? typeof(List<>)
                        .MakeGenericType(item) : type, new object[] { Items(value, item[0], depth) })!,
                { Length: 2 } pair =>
                    Map(value, type.IsInterface ? typeof(Dictionary<,>).MakeGenericType(pair) : type, pair, depth),
                _ => Instance(value, type, depth),
            };
        }

        private static Array Items(Json value, Type itemType, int depth)
        {
            var items = value.Content is Dictionary<string, Json?> axes && axes.Keys.All(key => key.Length == 1)
                ? axes.Values.ToList()
                : value.Items;
            var decoded = Array.CreateInstance(itemType, items.Count);
            for (var index = 0; index < items.Count; index++)
            {
                decoded.SetValue(Decode(items[index], itemType, depth), index);
            }

            return decoded;
        }

        private static IDictionary Map(Json value, Type type, Type[] pair, int depth)
        {
            var map = Activator.CreateInstance(type) as IDictionary ?? throw Unreadable(value, type);
            foreach (var field in value.Fields)
            {
                map[Convert.ChangeType(field.Key, pair[0], CultureInfo.InvariantCulture)] = Decode(field.Value, pair[1], depth);
            }

            return map;
        }

        /// <summary>Fills members by name from an object, or in order from an array, as for vectors and tuples.</summary>
        private static object Instance(Json value, Type type, int depth)
        {
            var members = DataMembers.Of(type);
            var given = value.Content is List<Json?> items && items.Count == members.Count
                ? members.Zip(items, (member, item) => (member.Name, item)).ToDictionary(pair => pair.Name, pair => pair.item)
                : value.Content as Dictionary<string, Json?>;
            var missing = members.FindAll(member => given is null || Names.Match(member.Name, given.Keys) is null);
            if (given is null || missing.Count == members.Count)
            {
                throw Unreadable(value, type);
            }

            // Such a struct has other names for the same data, and one of those would be dropped in silence.
            if (missing.Count > 0 && members[0] is PropertyInfo && !DataMembers.IsFromSnippet(type))
            {
                throw value.Unfit($"cannot be read as {type.Name}, which needs {string.Join(", ", members.Select(member => member.Name))}");
            }

            var constructor = type.IsValueType ? null : type.GetConstructors()
                .OrderBy(each => each.GetParameters().Length).FirstOrDefault();
            var instance = constructor?.Invoke(constructor.GetParameters()
                .Select(parameter =>
                    Names.Match(parameter.Name!, given.Keys) is string key ? Decode(given[key], parameter.ParameterType, depth)
                    : parameter.HasDefaultValue ? parameter.DefaultValue
                    : null)
                .ToArray()) ?? Activator.CreateInstance(type)!;
            foreach (var member in members)
            {
                if (Names.Match(member.Name, given.Keys) is string key)
                {
                    DataMembers.Write(member, instance, Decode(given[key], DataMembers.TypeOf(member), depth));
                }
            }

            return instance;
        }

        private static InvalidCastException Unreadable(Json value, Type type) => value.Unfit($"cannot be read as {type.Name}");
    }
}
