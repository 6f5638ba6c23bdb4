#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Hybrid.Runtime
{
    /// <summary>
    /// The members of a type that count as its data. Only a snippet's own properties are among them: reading
    /// other types' properties would run code, and so get round the allowlist. The exception is <see cref="OfConstructor"/>.
    /// </summary>
    internal static class DataMembers
    {
        private const BindingFlags Public = BindingFlags.Public | BindingFlags.Instance;
        private static readonly string[] s_axes = { "xy", "xyz", "xyzw", "rgb", "rgba" };

        public static List<MemberInfo> Of(Type type)
        {
            var members = new List<MemberInfo>(type.GetFields(Public));
            if (IsFromSnippet(type))
            {
                members.AddRange(type.GetProperties(Public).Where(property =>
                    IsFromSnippet(property.DeclaringType!) && property.GetGetMethod() != null
                        && property.GetIndexParameters().Length == 0));
            }

            return members.Count > 0 ? members : OfConstructor(type);
        }

        /// <summary>
        /// For a struct that hides its fields, such as an engine's rectangle: the properties that its longest plain
        /// constructor sets, such as x, y, width and height.
        /// </summary>
        public static List<MemberInfo> OfConstructor(Type type)
        {
            var constructors = type.IsValueType && type.Namespace?.Split('.')[0] != "System" ? type.GetConstructors() : Array.Empty<ConstructorInfo>();
            return constructors.Select(constructor => constructor.GetParameters().Select(Property).ToList())
                .Where(properties => !properties.Contains(null))
                .OrderByDescending(properties => properties.Count)
                .FirstOrDefault()?.ConvertAll(property => (MemberInfo)property!) ?? new List<MemberInfo>();

            PropertyInfo? Property(ParameterInfo parameter) => Array.Find(type.GetProperties(Public), property =>
                Names.Letters(property.Name) == Names.Letters(parameter.Name ?? "") && property.PropertyType == parameter.ParameterType
                && property.GetGetMethod() != null && property.GetSetMethod() != null);
        }

        public static bool IsFromSnippet(Type type) => type.Module.ScopeName == CompiledSnippet.ModuleName;

        /// <summary>Whether these are the numbers of a point, rotation or colour, whichever library declares it.</summary>
        public static bool AreAxes(List<MemberInfo> members) =>
            members.TrueForAll(member => member.Name.Length == 1 && TypeOf(member).IsPrimitive)
            && s_axes.Contains(string.Concat(members.Select(member => member.Name)).ToLowerInvariant());

        public static Type TypeOf(MemberInfo member) =>
            member is FieldInfo field ? field.FieldType : ((PropertyInfo)member).PropertyType;

        public static object? Read(MemberInfo member, object owner) =>
            member is FieldInfo field ? field.GetValue(owner) : ((PropertyInfo)member).GetValue(owner);

        public static void Write(MemberInfo member, object owner, object? value)
        {
            if (member is FieldInfo field)
            {
                field.SetValue(owner, value);
            }
            else if (member is PropertyInfo { CanWrite: true } property)
            {
                property.SetValue(owner, value);
            }
        }
    }
}
