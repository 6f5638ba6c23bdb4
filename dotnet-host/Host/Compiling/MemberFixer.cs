namespace Hybrid.Host.Compiling;

/// <summary>The part of <see cref="ErrorFixer"/> that answers a member which does not exist, but can mean only one thing.</summary>
internal static class MemberFixer
{
    public static void Fix(MemberAccessExpressionSyntax access, SemanticModel model, SourceEdits source)
    {
        var name = access.Name.Identifier.ValueText;
        if (model.GetTypeInfo(access.Expression).Type is not { TypeKind: not TypeKind.Error } type || Has(name))
        {
            return;
        }

        var called = access.Parent is InvocationExpressionSyntax;
        var json = type is { Name: nameof(Json), ContainingNamespace.Name: nameof(Hybrid) };
        if (json && called && model.Compilation.GetSpecialType(SpecialType.System_String)
            .GetMembers(name).Any(member => !member.IsStatic))
        {
            source.Wrap(access.Expression, "((string)", ")");
        }
        else if (json && !called && (access.Parent as AssignmentExpressionSyntax)?.Left != access)
        {
            source.Replace(access.Name.Span, $"{nameof(Json.Member)}(\"{name}\")");
        }
        else if (type is IArrayTypeSymbol { ElementType.IsValueType: true }
            && name.ToUpperInvariant() is ['X' or 'Y' or 'Z'] axis)
        {
            source.Replace(TextSpan.FromBounds(access.OperatorToken.SpanStart, access.Span.End), $"[{axis[0] - 'X'}]");
        }
        else if (!called && Synonym(name, type) is { } meant && Has(meant))
        {
            source.Replace(access.Name.Span, meant);
        }

        bool Has(string member) => model.LookupSymbols(access.SpanStart, type, member).Any();
    }

    /// <summary>Arrays and lists name their size differently, and vectors and results are written as in JSON.</summary>
    private static string? Synonym(string name, ITypeSymbol type) => name switch
    {
        "Count" => "Length",
        "Length" => "Count",
        _ when name.Length == 1 || type.BaseType?.Name == nameof(ToolRecord) =>
            Names.Match(name, [.. type.GetMembers().Select(member => member.Name)]),
        _ => null,
    };
}
