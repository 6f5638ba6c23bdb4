using Hybrid.Host.Instrumenting;

namespace Hybrid.Host.Compiling;

/// <summary>Gives loose statements a method to live in. Unlike C#'s own, it can return any value.</summary>
internal static class TopLevel
{
    private const int TailCandidates = 4;

    /// <summary>Parses a snippet, allowing for a last expression with no semicolon and for members with no class.</summary>
    public static SyntaxTree Parse(string code)
    {
        var tree = DropModifiers(SourceEdits.Parse(code));
        if (!ParseErrors(tree).Any())
        {
            return tree;
        }

        // A bare expression may have been parsed as several broken members.
        var root = tree.GetCompilationUnitRoot();
        var end = root.EndOfFileToken.GetPreviousToken(includeSkipped: true).Span.End;
        var starts = root.Members.TakeLast(TailCandidates).Select(member => member.SpanStart).Reverse();
        var skipped = root.Members.LastOrDefault()?.GetLastToken().GetNextToken(includeSkipped: true).SpanStart
            ?? root.Usings.FullSpan.End;
        foreach (var start in starts.Append(skipped).Where(start => start < end))
        {
            var source = new SourceEdits(tree);
            source.Insert(start, "return ");
            source.Insert(end, ";");
            if (source.Apply() is var returning && !ParseErrors(returning).Any())
            {
                return returning;
            }
        }

        return tree;
    }

    /// <summary>Types may come before statements, which CS8803 forbids.</summary>
    public static IEnumerable<Diagnostic> ParseErrors(SyntaxTree tree) =>
        tree.GetDiagnostics().Where(diagnostic => SourceEdits.IsError(diagnostic) && diagnostic.Id != "CS8803");

    /// <summary>One tree for the statements and one for the types, each with the other's lines left blank.</summary>
    public static SyntaxTree[] Split(SyntaxTree tree)
    {
        var members = tree.GetCompilationUnitRoot().Members;
        var statements = members.OfType<GlobalStatementSyntax>().Select(member => member.Statement).ToList();
        if (statements.Count == 0)
        {
            return [members.Any() ? tree : SourceEdits.Parse("static class Nothing { static void Main() { } }")];
        }

        var (code, types) = (new SourceEdits(tree), new SourceEdits(tree));
        foreach (var member in members)
        {
            (member is GlobalStatementSyntax ? types : code).Replace(member.Span, "");
        }

        var own = statements.SelectMany(statement => statement.DescendantNodesAndSelf(node => !IsFunction(node))).ToList();
        foreach (var bare in own.OfType<ReturnStatementSyntax>().Where(statement => statement.Expression is null))
        {
            code.Insert(bare.ReturnKeyword.Span.End, " null");
        }

        var awaits = own.Exists(node => node.ChildTokens().Any(token => token.IsKind(SyntaxKind.AwaitKeyword)));
        var result = awaits ? "async global::System.Threading.Tasks.Task<object>" : "object";
        var args = statements.Exists(statement => statement.DescendantTokens().Any(DeclaresArgs)) ? "" : "string[] args";
        code.Insert(statements[0].SpanStart, $"static class {Instrumenter.EntryType} {{ static {result} Run({args}) {{ ");
        code.Insert(statements[^1].Span.End, $" {Ending(statements)} return null; }} }}");
        return statements.Count == members.Count ? [code.Apply()] : [code.Apply(), types.Apply().WithFilePath("types")];
    }

    public static bool IsFunction(SyntaxNode node) => node is AnonymousFunctionExpressionSyntax or LocalFunctionStatementSyntax;

    private static bool DeclaresArgs(SyntaxToken token) =>
        token.ValueText == "args" && token.Parent is not (IdentifierNameSyntax or ParameterSyntax);

    /// <summary>Calls a Main that nothing else does, or shows the variable that the last statement set.</summary>
    private static string Ending(List<StatementSyntax> statements)
    {
        if (statements.OfType<LocalFunctionStatementSyntax>()
            .FirstOrDefault(function => function.Identifier.Text == "Main") is { } main
            && !statements.Exists(statement =>
                statement.DescendantNodes().Any(node => node is IdentifierNameSyntax { Identifier.Text: "Main" })))
        {
            return $"return Main({(main.ParameterList.Parameters.Any() ? "new string[0]" : "")});";
        }

        var variable = statements.FindLast(statement => statement is not LocalFunctionStatementSyntax) switch
        {
            LocalDeclarationStatementSyntax { Declaration.Variables: [.., { Initializer: not null } last] } => last.Identifier,
            ExpressionStatementSyntax { Expression: AssignmentExpressionSyntax { Left: IdentifierNameSyntax name } }
                when name.Identifier.Text != "_" => name.Identifier,
            _ => default,
        };
        return variable == default ? "" : $"{Preprocessor.Inserted}.Preview(\"{variable.ValueText}\", {variable.Text});";
    }

    /// <summary>Makes loose methods and fields local functions and variables, which can all see one another.</summary>
    private static SyntaxTree DropModifiers(SyntaxTree tree)
    {
        var source = new SourceEdits(tree);
        foreach (var member in tree.GetCompilationUnitRoot().Members)
        {
            var modifiers = member switch
            {
                GlobalStatementSyntax { Statement: LocalFunctionStatementSyntax function } => function.Modifiers,
                GlobalStatementSyntax { Statement: LocalDeclarationStatementSyntax variable } => variable.Modifiers,
                MethodDeclarationSyntax or FieldDeclarationSyntax => member.Modifiers,
                _ => default,
            };
            foreach (var modifier in modifiers.Where(modifier =>
                modifier.Text is "public" or "private" or "internal" or "static" or "readonly"))
            {
                source.Replace(modifier.Span, "");
            }
        }

        return source.Apply();
    }
}
