using System.Reflection.Metadata;

namespace Hybrid.Host.Policy;

/// <summary>
/// A type or member as the allowlist spells it: the outermost type with its namespace and without its arity, and
/// the member without an accessor's prefix. All is empty for what the snippet itself declares.
/// </summary>
internal readonly record struct ApiName(string Type, string Member, string Assembly = "")
{
    private static readonly string[] s_accessors = ["get_", "set_", "add_", "remove_"];

    public static ApiName Of(ISymbol symbol)
    {
        var type = symbol as INamedTypeSymbol ?? symbol.ContainingType;
        while (type?.ContainingType is { } outer)
        {
            type = outer;
        }

        if (type is null or { TypeKind: TypeKind.Error } or { IsAnonymousType: true }
            || type.OriginalDefinition.Locations.Any(place => place.IsInSource))
        {
            return new("", "");
        }

        var space = type.ContainingNamespace is { IsGlobalNamespace: false } named ? named.ToDisplayString() + "." : "";
        return new(space + type.Name, symbol is INamedTypeSymbol ? "" : Bare(symbol.MetadataName), type.ContainingAssembly?.Name ?? "");
    }

    public static ApiName Of(MetadataReader metadata, MemberReferenceHandle handle)
    {
        var member = metadata.GetMemberReference(handle);
        var type = OfType(metadata, member.Parent);
        return type.Type == "" ? type : type with { Member = Bare(metadata.GetString(member.Name)) };
    }

    public static ApiName Of(MetadataReader metadata, TypeReferenceHandle handle) => OfType(metadata, handle);

    public override string ToString() => Member is "" or ".ctor" ? Type : $"{Type}.{Member}";

    private static string Bare(string member) =>
        Array.Find(s_accessors, prefix => member.StartsWith(prefix, StringComparison.Ordinal)) is { } found
            ? member[found.Length..]
            : member;

    private static ApiName OfType(MetadataReader metadata, EntityHandle handle)
    {
        switch (handle.Kind)
        {
            case HandleKind.TypeReference:
                var type = metadata.GetTypeReference((TypeReferenceHandle)handle);
                return type.ResolutionScope.Kind == HandleKind.TypeReference
                    ? OfType(metadata, type.ResolutionScope)
                    : new($"{metadata.GetString(type.Namespace)}.{metadata.GetString(type.Name).Split('`')[0]}".TrimStart('.'), "",
                        metadata.GetString(metadata.GetAssemblyReference((AssemblyReferenceHandle)type.ResolutionScope).Name));
            case HandleKind.TypeSpecification:
                var signature = metadata.GetBlobReader(metadata.GetTypeSpecification((TypeSpecificationHandle)handle).Signature);
                if (signature.ReadSignatureTypeCode() != SignatureTypeCode.GenericTypeInstance)
                {
                    return new("System.Array", "");
                }

                signature.ReadSignatureTypeCode();
                return OfType(metadata, signature.ReadTypeHandle());
            default:
                return new("", "");
        }
    }
}
