using System.Globalization;

namespace Hybrid.Host.Compiling;

/// <summary>Turns compile errors into one failure that says what was probably meant.</summary>
internal sealed class ErrorExplainer(Compilation? compilation, CompilerSetup setup)
{
    private const int ErrorsShown = 5;
    private const int MembersShown = 25;

    private static readonly HashSet<string> s_engineNames =
        ["UnityEngine", "UnityEditor", "Godot", "GD", "Mathf", "GameObject", "Undo", "AssetDatabase", "PrefabUtility"];

    private string _tool = "";

    public Failure Explain(IEnumerable<Diagnostic> errors)
    {
        var ordered = errors.OrderBy(Line).DistinctBy(error => error.GetMessage(CultureInfo.InvariantCulture)).ToList();
        var first = Line(ordered[0]);
        var lines = ordered.Take(ErrorsShown)
            .Select((error, place) => (place == 0 ? "" : $"line {Line(error)}: ") + Describe(error)).ToList();
        if (ordered.Count > ErrorsShown)
        {
            lines.Add($"... and {ordered.Count - ErrorsShown} more");
        }

        // CS8078: the expression is too long or complex to compile.
        return new Failure(ordered[0].Id == "CS8078" ? "limit" : "syntax", string.Join("\n", lines), first, _tool);
    }

    private static int Line(Diagnostic error) =>
        error.Location.IsInSource ? error.Location.GetLineSpan().StartLinePosition.Line + 1 : 0;

    private static string Suggest(string? name) => name is null ? "" : $" Did you mean '{name}'?";

    private static List<string> MembersOf(ITypeSymbol type) => [.. type.GetMembers()
        .Where(member => member is { CanBeReferencedByName: true, DeclaredAccessibility: Accessibility.Public })
        .Select(member => member.Name).Distinct()];

    private static string FieldsOf(ITypeSymbol? type) => type?.BaseType?.Name == nameof(ToolRecord)
        ? $" It has {string.Join(", ", MembersOf(type).Take(MembersShown))}."
        : "";

    private string Describe(Diagnostic error)
    {
        var message = error.GetMessage(CultureInfo.InvariantCulture)
            .Split(" and no accessible extension method")[0].Split(" (are you missing")[0]
            .Replace("ScriptConsole", "Console", StringComparison.Ordinal)
            .Replace("ScriptSerializer", "JsonSerializer", StringComparison.Ordinal);
        if (compilation is null || error.Location.SourceTree is not { } tree)
        {
            return $"{error.Id}: {message}";
        }

        var node = tree.GetRoot().FindNode(error.Location.SourceSpan, getInnermostNodeForTie: true);
        var model = compilation.GetSemanticModel(tree);
        return $"{error.Id}: {DescribeCall(error.Id, node, model) ?? message.TrimEnd('.') + "." + Hint(error.Id, node, model)}";
    }

    /// <summary>The compiler's own words would show the bindings' <c>object</c> parameters, not the definition.</summary>
    private string? DescribeCall(string id, SyntaxNode node, SemanticModel model)
    {
        if (id is not ("CS1739" or "CS7036" or "CS1501" or "CS1740" or "CS1744" or "CS8323")
            || node.FirstAncestorOrSelf<InvocationExpressionSyntax>() is not { } call
            || model.GetMemberGroup(call.Expression) is not [IMethodSymbol { ContainingType.Name: "Tools" } tool])
        {
            return null;
        }

        Blame(tool.Name);
        var arguments = call.ArgumentList.Arguments;
        var named = arguments.Select(argument => argument.NameColon?.Name.Identifier.ValueText).ToList();
        var open = tool.Parameters.Skip(named.TakeWhile(name => name is null).Count())
            .Where(parameter => !named.Contains(parameter.Name)).ToList();
        var missing = open.Where(parameter => !parameter.IsOptional).Select(parameter => $"'{parameter.Name}'");
        return (id, node) switch
        {
            ("CS1739", IdentifierNameSyntax { Identifier.ValueText: var wrong }) =>
                $"{tool.Name} has no parameter '{wrong}'." + Suggest(Spelling.Closest(wrong, open.Select(each => each.Name))),
            ("CS7036", _) =>
                $"{tool.Name} is missing {string.Join(", ", missing)}.",
            _ => null,
        };
    }

    private string Hint(string id, SyntaxNode node, SemanticModel model)
    {
        // CS1579: foreach over something that is no sequence.
        if (id == "CS1579")
        {
            return FieldsOf(model.GetTypeInfo(node).Type);
        }

        if (node is not SimpleNameSyntax { Identifier.ValueText: var name })
        {
            return "";
        }

        if (id is "CS0103" or "CS0246" && s_engineNames.Contains(name) && !setup.IsForeign)
        {
            return " Snippets run outside the engine: use the tools, MathF and System.Numerics.";
        }

        if (id is "CS0103" or "CS0246" && setup.TypesNamed((SimpleNameSyntax)node) is [_, _, ..] namesakes)
        {
            return $" Say which is meant: {string.Join(", ", namesakes.Take(ErrorsShown).Select(type => type.ToDisplayString()).Order())}.";
        }

        var access = node.Parent is MemberAccessExpressionSyntax parent && parent.Name == node ? parent : null;
        if (id is "CS0103" or "CS0117" && (access ?? node).Parent is InvocationExpressionSyntax call
            && Preprocessor.ToolName(call) is not null)
        {
            var tool = Spelling.Closest(name, setup.ToolNames);
            Blame(tool);
            var methods = model.LookupSymbols(node.SpanStart).OfType<IMethodSymbol>().Select(method => method.Name);
            return Suggest(tool ?? Spelling.Closest(name, methods));
        }

        if (id == "CS0103")
        {
            var variables = model.LookupSymbols(node.SpanStart)
                .Where(symbol => symbol is ILocalSymbol or IParameterSymbol or IPropertySymbol);
            return Suggest(Spelling.Closest(name, variables.Select(symbol => symbol.Name))) is { Length: > 0 } near
                ? near
                : " Variables do not last between snippets; State does.";
        }

        var owner = access?.Expression ?? node.Parent?.Parent?.Parent as BaseObjectCreationExpressionSyntax;
        if (id is not ("CS1061" or "CS0117") || owner is null || model.GetTypeInfo(owner).Type is not { } type)
        {
            return "";
        }

        return Suggest(Spelling.Closest(name, MembersOf(type))) + FieldsOf(type);
    }

    private void Blame(string? tool) => _tool = _tool == "" ? tool ?? "" : _tool;
}
