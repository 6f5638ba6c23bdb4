#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Hybrid.Runtime;

namespace Hybrid.Attach
{
    /// <summary>How a type in a tool's signature looks as JSON. At most one of its forms is set; with none, it is a scalar.</summary>
    internal sealed class DataType
    {
        private const BindingFlags Public = BindingFlags.Public | BindingFlags.Instance;
        private static readonly ConcurrentDictionary<Type, DataType> s_known = new ConcurrentDictionary<Type, DataType>();

        private DataType(Type type)
        {
            if (type == typeof(string) || type == typeof(Json))
            {
                return;
            }

            Entry = Arguments(type, typeof(IDictionary<,>), typeof(IReadOnlyDictionary<,>))?[1];
            Item = Entry is null ? Arguments(type, typeof(IEnumerable<>))?[0] : null;
            if (Entry is null && Item is null && type.Namespace?.Split('.')[0] != "System" && !type.IsEnum)
            {
                var members = type.GetFields(Public).Concat<MemberInfo>(type.GetProperties(Public).Where(IsStored)).ToList();
                members = members.Count > 0 ? members : DataMembers.OfConstructor(type);
                IsVector = DataMembers.AreAxes(members);
                Members = members.Select(member => new Slot(member)).ToArray();
            }
        }

        /// <summary>The type of an array's items.</summary>
        public Type? Item { get; }

        /// <summary>The type of a dictionary's values.</summary>
        public Type? Entry { get; }

        /// <summary>The public fields and auto-properties of a class or struct. Other properties would run the engine's code.</summary>
        public Slot[] Members { get; } = Array.Empty<Slot>();

        /// <summary>Whether the members are those of a point, rotation or colour, which is written as an array.</summary>
        public bool IsVector { get; }

        public static DataType Of(Type type) => s_known.GetOrAdd(type, unknown => new DataType(unknown));

        private static Type[]? Arguments(Type type, params Type[] generics) => type.GetInterfaces().Append(type)
            .FirstOrDefault(face => face.IsGenericType && generics.Contains(face.GetGenericTypeDefinition()))?.GetGenericArguments();

        /// <summary>The second case is that of anonymous types.</summary>
        private static bool IsStored(PropertyInfo property) => property.GetGetMethod() is MethodInfo getter
            && (getter.IsDefined(typeof(CompilerGeneratedAttribute)) || getter.DeclaringType!.IsDefined(typeof(CompilerGeneratedAttribute)));
    }
}
