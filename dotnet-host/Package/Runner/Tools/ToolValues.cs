#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Hybrid.Runtime;

namespace Hybrid.Attach
{
    /// <summary>Converts a tool's arguments and result, in the forms that <see cref="SchemaWriter"/> promises.</summary>
    internal static class ToolValues
    {
        private const int MostDepth = 64;

        public static bool IsNotFinite(object? value) =>
            value is float or double && Convert.ToDouble(value, CultureInfo.InvariantCulture) * 0 != 0;

        public static Json? Encode(object? value, int depth = 0)
        {
            if (depth > MostDepth)
            {
                throw new ToolException("The tool ran, but its result contains itself or is nested too deeply.");
            }

            Json? Inner(object? part) => Encode(part, depth + 1);

            if (value != null && JsonEncoder.Describe.Value?.Invoke(value) is object plain)
            {
                return Inner(plain);
            }

            return value is null ? null : DataType.Of(value.GetType()) switch
            {
                { Item: not null } => Json.From(((IEnumerable)value).Cast<object?>().Select(Inner)),
                { Entry: not null } when value is IDictionary map => Json.From(map.Keys.Cast<object>().ToDictionary(key => key, key => Inner(map[key]))),
                { IsVector: true, Members: var axes } => Json.From(axes.Select(axis => DataMembers.Read(axis.Member!, value))),
                { Members: { Length: > 0 } members } =>
                    Json.From(members.ToDictionary(member => member.Key, member => Inner(DataMembers.Read(member.Member!, value)))),
                _ => Json.From(value),
            };
        }

        /// <summary>The value for a slot, from the object that may have it.</summary>
        public static object? Decode(Json owner, Slot slot)
        {
            try
            {
                return owner.TryGetValue(slot.Key, out var value) ? Decode(value, slot.Type) : slot.Default;
            }
            catch (Exception problem) when (problem is InvalidCastException or FormatException or ToolException)
            {
                throw new ToolException($"{slot.Key}: {problem.Message}");
            }
        }

        private static object? Decode(Json? value, Type type) => value is null ? null : DataType.Of(type = Nullable.GetUnderlyingType(type) ?? type) switch
        {
            { Item: Type item } => Sequence(value, type, item),
            { Entry: not null } => Map(value, type),
            { IsVector: true, Members: var axes } =>
                Instance(Json.From(axes.Zip(value, (axis, number) => (axis.Key, number)).ToDictionary(pair => pair.Key, pair => pair.number))!, type, axes),
            { Members: { Length: > 0 } members } => Instance(value, type, members),
            _ => JsonDecoder.Decode(value, type) is var scalar && !IsNotFinite(scalar) ? scalar : throw value.Unfit($"is too large for {type.Name}"),
        };

        private static object? Sequence(Json value, Type type, Type item)
        {
            var items = Array.CreateInstance(item, value.Count);
            for (var index = 0; index < items.Length; index++)
            {
                items.SetValue(Decode(value[index], item), index);
            }

            return type.IsArray ? items : Activator.CreateInstance(type.IsInterface ? Concrete(type) : type, new object[] { items });
        }

        private static Type Concrete(Type face) =>
            (face.GetGenericTypeDefinition() == typeof(ISet<>) ? typeof(HashSet<>) : typeof(List<>)).MakeGenericType(face.GetGenericArguments());

        private static IDictionary Map(Json value, Type type)
        {
            var pair = type.GetGenericArguments();
            var map = (IDictionary)Activator.CreateInstance(type.IsInterface ? typeof(Dictionary<,>).MakeGenericType(pair) : type)!;
            foreach (var field in value.Fields)
            {
                var key = pair[0].IsEnum ? Enum.Parse(pair[0], field.Key) : Convert.ChangeType(field.Key, pair[0], CultureInfo.InvariantCulture);
                map[key] = Decode(field.Value, pair[1]);
            }

            return map;
        }

        /// <summary>Made with the shortest constructor, and then given whatever members can be set.</summary>
        private static object Instance(Json value, Type type, Slot[] members)
        {
            var given = members.Where(member => value.ContainsKey(member.Key)).ToDictionary(member => member.Key, member => Decode(value, member));
            var constructor = type.GetConstructors().OrderBy(each => each.GetParameters().Length)
                .FirstOrDefault(each => !type.IsValueType || each.GetParameters().Length == members.Length);
            var instance = constructor is null ? Activator.CreateInstance(type)! : constructor.Invoke(constructor.GetParameters()
                .Select(parameter => Names.Match(parameter.Name!, given.Keys) is string key ? given[key] : new Slot(parameter).Default)
                .ToArray());
            foreach (var member in members.Where(member => given.ContainsKey(member.Key)))
            {
                DataMembers.Write(member.Member!, instance, given[member.Key]);
            }

            return instance;
        }
    }
}
