namespace Hybrid.Host.Policy;

/// <summary>Finds where the source uses something that is refused.</summary>
internal sealed class SourceCheck(Allowlist allowlist)
{
    private const string Unchecked = "it can reach memory or native code unchecked";

    /// <summary>Whether the source could hold something refused that leaves no trace in the compiled metadata.</summary>
    public static bool IsNeeded(SyntaxNode root) => root.DescendantTokens().Any(token => token.Kind() switch
    {
        SyntaxKind.IdentifierToken => token.ValueText == "dynamic" || DefaultRules.HelperNames.Contains(token.ValueText),
        SyntaxKind.OpenBracketToken => token.Parent is AttributeListSyntax,
        SyntaxKind.TildeToken => token.Parent is DestructorDeclarationSyntax,
        var kind => kind is SyntaxKind.NamespaceKeyword || RefusedKeyword(kind),
    });

    /// <summary>What a refusal of this name says.</summary>
    public string Refusal(ApiName name) => Refusal(name.ToString(), allowlist.Reason(name), name.ToString());

    public Failure? FirstRefusal(Compilation compilation, IEnumerable<SyntaxTree> trees) =>
        trees.Select(tree => FirstRefusal(compilation.GetSemanticModel(tree))).OfType<Failure>().MinBy(failure => failure.Line);

    private static string Refusal(string what, string reason, string? rule = null) => $"{what} is not allowed: {reason}."
        + (rule is null ? "" : $" The owner can allow it with --csharp-allow {rule} (csharp_allow in the library).");

    private static bool RefusedKeyword(SyntaxKind kind) => kind is SyntaxKind.UnsafeKeyword or SyntaxKind.StackAllocKeyword
        or SyntaxKind.ExternKeyword or SyntaxKind.ArgListKeyword or SyntaxKind.MakeRefKeyword or SyntaxKind.RefValueKeyword;

    private Failure? FirstRefusal(SemanticModel model)
    {
        foreach (var part in model.SyntaxTree.GetRoot().DescendantNodesAndTokens(node => node is not UsingDirectiveSyntax))
        {
            if ((part.AsNode() is { } node ? Refused(node, model) : Refused(part.Kind())) is { } message)
            {
                return new Failure("policy", message, part.GetLocation()!.GetLineSpan().StartLinePosition.Line + 1);
            }
        }

        return null;
    }

    private string? Refused(SyntaxKind token) =>
        RefusedKeyword(token) && !allowlist.AllowsUnsafe
            ? Refusal($"`{SyntaxFacts.GetText(token)}`", token == SyntaxKind.StackAllocKeyword ? "it can overflow the stack; use an array" : Unchecked, "unsafe")
            : null;

    private string? Refused(SyntaxNode node, SemanticModel model) => node switch
    {
        DestructorDeclarationSyntax => Refusal("A finalizer", "it would run after the script has ended"),

        // One of them is the attribute that lets fields overlap.
        BaseNamespaceDeclarationSyntax { Name: var name }
            when name.GetFirstToken().ValueText is "System" or "Hybrid" or "Microsoft" =>
            Refusal($"Declaring types in the namespace {name}", "the compiler trusts some types there by their name alone"),
        PointerTypeSyntax or FunctionPointerTypeSyntax when !allowlist.AllowsUnsafe && !node.ContainsDiagnostics
            && model.GetTypeInfo(node).Type is not IPointerTypeSymbol { PointedAtType.TypeKind: TypeKind.Error } =>
            Refusal("A pointer", Unchecked, "unsafe"),
        SimpleNameSyntax or BaseObjectCreationExpressionSyntax when node is not IdentifierNameSyntax { IsVar: true } =>
            Refused(model.GetSymbolInfo(node)),
        _ => null,
    };

    private string? Refused(SymbolInfo info) => (info.Symbol ?? info.CandidateSymbols.FirstOrDefault()) switch
    {
        IDynamicTypeSymbol => allowlist.AllowsDynamic ? null
            : Refusal("`dynamic`", "its calls cannot be checked. Use var: an untyped result is Json, which has indexers and casts", "dynamic"),
        (INamedTypeSymbol or IMethodSymbol or IPropertySymbol or IEventSymbol or IFieldSymbol) and var symbol
            when ApiName.Of(symbol) is var name && !allowlist.Allows(name) => Refusal(name),
        _ => null,
    };
}
