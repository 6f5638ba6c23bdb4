namespace Hybrid.Host.Compiling;

/// <summary>Finds an application's types by their bare name, for a snippet that left out a <c>using</c>.</summary>
internal sealed class TypeIndex(Compilation compilation)
{
    private readonly Lazy<INamespaceSymbol[]> _spaces = new(() =>
        [.. compilation.GlobalNamespace.GetNamespaceMembers()
            .Where(space => space.Name is not ("System" or "Microsoft" or "Mono" or "Hybrid")).SelectMany(WithInner)]);

    public List<INamedTypeSymbol> Named(SimpleNameSyntax name) =>
    [
        .. _spaces.Value.SelectMany(space => space.GetTypeMembers(name.Identifier.ValueText, name.Arity))
            .Where(type => type.DeclaredAccessibility == Accessibility.Public),
    ];

    private static IEnumerable<INamespaceSymbol> WithInner(INamespaceSymbol space) =>
        space.GetNamespaceMembers().SelectMany(WithInner).Append(space);
}
