namespace Hybrid.Host.Saving;

/// <summary>The method of a saved script, read from its syntax alone.</summary>
internal sealed record Signature(SyntaxNode Declaration, string Name, TypeSyntax Result, ParameterListSyntax Parameters)
{
    private static readonly Dictionary<string, int> s_vectors = new() { ["Vector2"] = 2, ["Vector3"] = 3, ["Vector4"] = 4, ["Quaternion"] = 4 };
    private static readonly HashSet<string> s_lists = ["List", "IList", "IReadOnlyList", "IEnumerable", "ICollection", "HashSet"];

    public static Signature? Of(SyntaxNode node) => node switch
    {
        LocalFunctionStatementSyntax function => new(node, function.Identifier.ValueText, function.ReturnType, function.ParameterList),
        MethodDeclarationSyntax method => new(node, method.Identifier.ValueText, method.ReturnType, method.ParameterList),
        _ => null,
    };

    /// <summary>What hybrid/sources/saved/csharp.py makes a tool of. Types are JSON Schema.</summary>
    public Json ToJson()
    {
        var (waits, result) = Unqualified(Result) switch
        {
            GenericNameSyntax { Identifier.Text: "Task" or "ValueTask" } task => (true, task.TypeArgumentList.Arguments[0]),
            IdentifierNameSyntax { Identifier.Text: "Task" or "ValueTask" } => (true, null),
            PredefinedTypeSyntax { Keyword.Text: "void" } => (false, null),
            _ => (false, Result),
        };
        var holders = Declaration.Ancestors().Reverse().Select(holder =>
            (holder as TypeDeclarationSyntax)?.Identifier.Text ?? (holder as BaseNamespaceDeclarationSyntax)?.Name.ToString());
        var called = Declaration.SyntaxTree.GetRoot().DescendantNodes().OfType<InvocationExpressionSyntax>()
            .Select(Compiling.Preprocessor.ToolName).OfType<string>();
        return new Json
        {
            ["call"] = $"{(result is null ? "" : "return ")}{(waits ? "await " : "")}{string.Join(".", holders.OfType<string>().Append(Name))}",
            ["comments"] = Json.From(Declaration.GetLeadingTrivia()
                .Where(trivia => trivia.IsKind(SyntaxKind.SingleLineCommentTrivia)).Select(comment => comment.ToString().TrimStart('/'))),
            ["parameters"] = Json.From(Parameters.Parameters.Select(Describe)),
            ["result"] = result is null ? Typed("null") : Schema(result, []),
            ["mentions"] = Json.From(called.Where(name => name != Name).Distinct()),
        };
    }

    private static TypeSyntax Unqualified(TypeSyntax type) => (type as QualifiedNameSyntax)?.Right ?? type;

    private static Json Typed(string type) => new() { ["type"] = type };

    private static Json ArrayOf(Json item) => new() { ["type"] = "array", ["items"] = item };

    private Json Describe(ParameterSyntax parameter)
    {
        if (parameter.Type is null || parameter.Modifiers.Any(modifier => modifier.Text != "params"))
        {
            throw SavedScript.Refusal(parameter, $"`{parameter}` cannot be a tool's parameter");
        }

        var schema = Schema(parameter.Type, []);
        var described = new Json
        {
            ["name"] = parameter.Identifier.Text,
            ["type"] = parameter.Type.ToString(),
            ["schema"] = schema,
            ["required"] = parameter.Default is null,
        };
        switch (parameter.Default?.Value)
        {
            case LiteralExpressionSyntax literal when !literal.IsKind(SyntaxKind.DefaultLiteralExpression):
                described["default"] = Json.From(literal.Token.Value);
                break;
            case PrefixUnaryExpressionSyntax { OperatorToken.Text: "-", Operand: LiteralExpressionSyntax number }:
                described["default"] = Json.Parse($"-{Json.From(number.Token.Value)!.ToJsonString()}");
                break;
        }

        return described;
    }

    /// <summary>A type that is not known allows anything. <paramref name="outer"/> has the records that hold this one.</summary>
    private Json Schema(TypeSyntax type, string[] outer) => Unqualified(type) switch
    {
        NullableTypeSyntax nullable when Schema(nullable.ElementType, outer) is { Count: > 0 } inner =>
            new Json { ["anyOf"] = Json.From(new[] { inner, Typed("null") }) },
        ArrayTypeSyntax array => array.RankSpecifiers.Aggregate(Schema(array.ElementType, outer), (item, _) => ArrayOf(item)),
        PredefinedTypeSyntax { Keyword.Text: "int" or "long" or "short" or "byte" or "uint" or "ulong" } => Typed("integer"),
        PredefinedTypeSyntax { Keyword.Text: "float" or "double" or "decimal" } => Typed("number"),
        PredefinedTypeSyntax { Keyword.Text: "string" } => Typed("string"),
        PredefinedTypeSyntax { Keyword.Text: "bool" } => Typed("boolean"),
        GenericNameSyntax { TypeArgumentList.Arguments: [var item] } list when s_lists.Contains(list.Identifier.Text) => ArrayOf(Schema(item, outer)),
        GenericNameSyntax { TypeArgumentList.Arguments: [_, var value] } map when map.Identifier.Text.EndsWith("Dictionary", StringComparison.Ordinal) =>
            new Json { ["type"] = "object", ["additionalProperties"] = Schema(value, outer) },
        IdentifierNameSyntax name when s_vectors.TryGetValue(name.Identifier.Text, out var length) =>
            new Json { ["type"] = "array", ["items"] = Typed("number"), ["minItems"] = length, ["maxItems"] = length },
        IdentifierNameSyntax name when !outer.Contains(name.Identifier.Text) => OwnSchema(name.Identifier.Text, outer),
        _ => new Json(),
    };

    /// <summary>An enum or a positional record that the file declares.</summary>
    private Json OwnSchema(string name, string[] outer)
    {
        switch (Declaration.SyntaxTree.GetRoot().DescendantNodes().OfType<BaseTypeDeclarationSyntax>().FirstOrDefault(type => type.Identifier.Text == name))
        {
            case EnumDeclarationSyntax choices:
                return new Json { ["enum"] = Json.From(choices.Members.Select(member => member.Identifier.ValueText)) };
            case RecordDeclarationSyntax { ParameterList.Parameters: var fields }:
                return new Json
                {
                    ["title"] = name,
                    ["type"] = "object",
                    ["properties"] = Json.From(fields.ToDictionary(field => field.Identifier.ValueText, field => Schema(field.Type!, [.. outer, name]))),
                    ["required"] = Json.From(fields.Where(field => field.Default is null).Select(field => field.Identifier.ValueText)),
                };
            default:
                return new Json();
        }
    }
}
