namespace Hybrid.Host.Compiling;

/// <summary>
/// Tools take <c>object</c>, since no other type accepts arrays, vectors, sequences and anonymous objects alike.
/// This supplies the types that expressions would otherwise have taken from the parameter.
/// </summary>
internal sealed class Preprocessor
{
    public const string Inserted = "global::Hybrid.Scripting.Inserted";

    private readonly SourceEdits _edits;

    private Preprocessor(SyntaxTree tree) => _edits = new SourceEdits(tree);

    public static SyntaxTree Apply(SyntaxTree tree, CompilerSetup setup)
    {
        var preprocessor = new Preprocessor(tree);
        var nodes = tree.GetRoot().DescendantNodes().ToList();
        var declared = nodes.Select(DeclaredName).OfType<string>().ToHashSet();
        foreach (var node in nodes)
        {
            switch (node)
            {
                case ExpressionStatementSyntax { Expression: InvocationExpressionSyntax started }
                    when StartsTask(started, nodes, setup):
                    preprocessor._edits.Wrap(started, $"{Inserted}.Join(", ")");
                    break;
                case InvocationExpressionSyntax call when ToolName(call) is { } name && setup.ToolNames.Contains(name)
                    && (call.Expression is MemberAccessExpressionSyntax || !declared.Contains(name)):
                    call.ArgumentList.Arguments.ToList().ForEach(argument => preprocessor.AsData(argument.Expression));
                    break;
                case AssignmentExpressionSyntax { OperatorToken.Text: "=" or "??=" } write
                    when IsInState(write.Left) && !declared.Contains("State"):
                    preprocessor._edits.Wrap(write.Right, "global::Hybrid.Json.From( ", " )");
                    preprocessor.AsData(write.Right);
                    break;
                case ElementAccessExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "State" or "Args" } store } read
                    when ExpectsNull(read) && !declared.Contains(store.Identifier.Text):
                    preprocessor._edits.Insert(read.ArgumentList.CloseBracketToken.SpanStart, ", orNull: true");
                    break;
                case MemberAccessExpressionSyntax array
                    when setup.ArrayMembers.Contains(array.Name.Identifier.Text) && BecomesText(array):
                    preprocessor._edits.Wrap(array, $"({Inserted}.Shown(", "))");
                    break;
                case AnonymousObjectMemberDeclaratorSyntax member:
                    preprocessor.AsMember(member.Expression);
                    break;
                case NameSyntax or MemberAccessExpressionSyntax
                    when node.Span.Length < 50 && StandIn(node.ToString()) is { } ours:
                    preprocessor._edits.Replace(node.Span, ours);
                    break;
            }
        }

        return preprocessor._edits.Apply();
    }

    /// <summary>The name in <c>Name(...)</c> or <c>Tools.Name(...)</c>.</summary>
    public static string? ToolName(InvocationExpressionSyntax call) => call.Expression switch
    {
        IdentifierNameSyntax name => name.Identifier.ValueText,
        MemberAccessExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "Tools" } } access =>
            access.Name.Identifier.ValueText,
        _ => null,
    };

    /// <summary>Whether the call surely gives a task: the snippet's own, a tool's Async twin, or WhenAll.</summary>
    private static bool StartsTask(InvocationExpressionSyntax call, List<SyntaxNode> nodes, CompilerSetup setup)
    {
        if (ToolName(call) is not { } name)
        {
            return call.Expression.ToString() == "Task.WhenAll";
        }

        var own = nodes.FindAll(node => DeclaredName(node) == name);
        return own.Count == 0
            ? name.EndsWith("Async", StringComparison.Ordinal) && setup.ToolNames.Contains(name[..^"Async".Length])
            : own.TrueForAll(node =>
                ((node as LocalFunctionStatementSyntax)?.ReturnType ?? (node as MethodDeclarationSyntax)?.ReturnType)
                    is SimpleNameSyntax { Identifier.Text: "Task" });
    }

    private static string? StandIn(string name) => name.Replace("global::", "", StringComparison.Ordinal) switch
    {
        "System.Console" => "global::Hybrid.Scripting.ScriptConsole",
        "System.Text.Json.JsonSerializer" => "global::Hybrid.Scripting.ScriptSerializer",
        _ => null,
    };

    private static string? DeclaredName(SyntaxNode node) => node switch
    {
        LocalFunctionStatementSyntax function => function.Identifier.ValueText,
        MethodDeclarationSyntax method => method.Identifier.ValueText,
        PropertyDeclarationSyntax property => property.Identifier.ValueText,
        VariableDeclaratorSyntax variable => variable.Identifier.ValueText,
        ParameterSyntax parameter => parameter.Identifier.ValueText,
        _ => null,
    };

    private static bool IsInState(ExpressionSyntax target) =>
        target is ElementAccessExpressionSyntax access
            && (access.Expression is IdentifierNameSyntax { Identifier.Text: "State" } || IsInState(access.Expression));

    private static bool ExpectsNull(ExpressionSyntax value) => value.Parent switch
    {
        BinaryExpressionSyntax { OperatorToken.Text: "??" } fallback => fallback.Left == value,
        BinaryExpressionSyntax { OperatorToken.Text: "==" or "!=" } test => test.Right.IsKind(SyntaxKind.NullLiteralExpression),
        AssignmentExpressionSyntax { OperatorToken.Text: "??=" } fallback => fallback.Left == value,
        var parent => parent is ConditionalAccessExpressionSyntax or IsPatternExpressionSyntax,
    };

    private static bool BecomesText(ExpressionSyntax value) => value.Parent is InterpolationSyntax
        or BinaryExpressionSyntax { OperatorToken.Text: "+", Left.RawKind: (int)SyntaxKind.StringLiteralExpression };

    private void AsMember(ExpressionSyntax value)
    {
        if (value.IsKind(SyntaxKind.NullLiteralExpression))
        {
            _edits.Wrap(value, "(object)", "");
        }

        AsData(value);
    }

    private void AsData(ExpressionSyntax value)
    {
        switch (value)
        {
            case ParenthesizedExpressionSyntax inner:
                AsData(inner.Expression);
                break;
            case ConditionalExpressionSyntax choice:
                AsData(choice.WhenTrue);
                AsData(choice.WhenFalse);
                break;
            case CollectionExpressionSyntax collection:
                _edits.Wrap(collection, "(object[])", "");
                collection.Elements.OfType<ExpressionElementSyntax>().ToList().ForEach(element => AsData(element.Expression));
                break;
            case ImplicitObjectCreationExpressionSyntax creation:
                AsCreation(creation);
                break;

            // The displayed definitions give `default` to a parameter that may be left out.
            case LiteralExpressionSyntax { RawKind: (int)SyntaxKind.DefaultLiteralExpression, Parent: ArgumentSyntax }:
                _edits.Replace(value.Span, Inserted + ".Absent");
                break;
        }
    }

    /// <summary>Makes <c>new(1, 2, 3)</c> an array, and <c>new() { ... }</c> an anonymous object, dictionary or list.</summary>
    private void AsCreation(ImplicitObjectCreationExpressionSyntax creation)
    {
        var (arguments, parts) = (creation.ArgumentList, creation.Initializer?.Expressions ?? default);
        if (arguments.Arguments.Any())
        {
            _edits.Replace(arguments.OpenParenToken.Span, " object[] {");
            _edits.Replace(arguments.CloseParenToken.Span, "}");
        }
        else if (parts.Any() && parts.All(part => part is AssignmentExpressionSyntax { Left: IdentifierNameSyntax }))
        {
            _edits.Replace(arguments.Span, "");
        }
        else
        {
            var keyed = parts.All(part => part is AssignmentExpressionSyntax or InitializerExpressionSyntax);
            _edits.Insert(arguments.SpanStart,
                " global::System.Collections.Generic." + (keyed ? "Dictionary<string, object>" : "List<object>"));
        }

        parts.ToList().ForEach(part => AsMember(part is AssignmentExpressionSyntax member ? member.Right : part));
    }
}
