using System.Security;
using Hybrid.Host.Compiling;

namespace Hybrid.Host.Saving;

/// <summary>Makes a snippet the body of a method. Its first constants, and what it reads from Args, become the parameters.</summary>
internal sealed class Wrapping
{
    private readonly SavedScript _script;
    private readonly SemanticModel _model;
    private readonly List<TextChange> _changes = [];
    private readonly List<(string Name, string Written, string About)> _parameters = [];

    private Wrapping(SavedScript script, CompilerSetup setup) =>
        (_script, _model) = (script, setup.Wide.AddSyntaxTrees(script.Tree).GetSemanticModel(script.Tree));

    private IEnumerable<SyntaxNode> Nodes => _script.Statements.SelectMany(statement => statement.DescendantNodesAndSelf());

    /// <summary>The text of the file. The method gets the first of <paramref name="names"/>, unless the code has it under any.</summary>
    public static string Apply(string code, string[] names, string description, CompilerSetup setup)
    {
        var script = new SavedScript(code);
        var text = script.Find(names) is { } own && Trials(script, own) is { } trials
            ? trials.Count == 0 ? code : script.Root.RemoveNodes(trials.Select(trial => trial.Parent!), SyntaxRemoveOptions.KeepNoTrivia)!.ToFullString()
            : new Wrapping(script, setup).Wrap(names[0], description);
        script.Check(new SavedScript(text), setup);
        return text;
    }

    /// <summary>The last statement, if it only tries the script's own method. Null if the script does more than define that.</summary>
    private static List<StatementSyntax>? Trials(SavedScript script, Signature method)
    {
        bool IsCall(SyntaxNode node) => node is InvocationExpressionSyntax call && call.Expression.GetLastToken().ValueText == method.Name;

        var work = script.Statements.FindAll(statement => statement is not LocalFunctionStatementSyntax
            && (statement is not LocalDeclarationStatementSyntax || statement.DescendantNodes().Any(IsCall)));
        var value = work is [ReturnStatementSyntax or ExpressionStatementSyntax or LocalDeclarationStatementSyntax] ? work[0] : null;
        var calls = value?.DescendantNodes().OfType<InvocationExpressionSyntax>()
            .Where(call => !call.Expression.ToString().StartsWith("Console.", StringComparison.Ordinal)).ToList();
        return work.Count == 0 || (calls is [var only] && IsCall(only)) ? work : null;
    }

    private static bool IsKey(ExpressionSyntax key) => key.IsKind(SyntaxKind.StringLiteralExpression);

    private static bool IsFallback(SyntaxNode read) => read.Parent switch
    {
        BinaryExpressionSyntax { OperatorToken.Text: "??" or "==" or "!=" } test => test.Left == read,
        var parent => parent is ConditionalAccessExpressionSyntax or IsPatternExpressionSyntax,
    };

    /// <summary>The lines inside a text that spans several keep their indentation, which is part of its value.</summary>
    private static string Indented(string body)
    {
        var root = SourceEdits.Parse(body).GetRoot();
        var texts = root.DescendantNodes().Where(node => node is LiteralExpressionSyntax or InterpolatedStringExpressionSyntax).ToList();
        return string.Join("\n", SourceText.From(body).Lines.Select(line =>
            line.Span.IsEmpty || texts.Exists(text => text.SpanStart < line.Start && line.Start < text.Span.End) ? line.ToString() : $"    {line}"));
    }

    private string Wrap(string name, string description)
    {
        var (root, statements) = (_script.Root, _script.Statements);
        CheckItStandsAlone(name);
        ReplaceArgs();
        foreach (var declaration in statements.TakeWhile(statement => statement is LocalDeclarationStatementSyntax or LocalFunctionStatementSyntax))
        {
            TakeConstants(declaration);
        }

        var own = statements.SelectMany(statement => statement.DescendantNodesAndSelf(node => !TopLevel.IsFunction(node))).ToList();
        var gives = own.Exists(node => node is ReturnStatementSyntax { Expression: not null });
        foreach (var bare in own.OfType<ReturnStatementSyntax>().Where(statement => gives && statement.Expression is null))
        {
            _changes.Add(new TextChange(bare.ReturnKeyword.Span, "return null"));
        }

        List<SyntaxNode> types = [.. root.Members.Where(member => member is not GlobalStatementSyntax)];
        _changes.AddRange(types.Select(type => new TextChange(type.FullSpan, "")));
        _changes.AddRange(root.Usings.Select(line => new TextChange(TextSpan.FromBounds(line.SpanStart, line.FullSpan.End), "")));
        var falls = statements.FindLast(statement => statement is not LocalFunctionStatementSyntax) is not (ReturnStatementSyntax or ThrowStatementSyntax);
        var body = root.SyntaxTree.GetText().WithChanges(_changes.OrderBy(change => change.Span.Start)).ToString().Trim('\n').TrimEnd();
        var waits = own.Exists(node => node.ChildTokens().Any(token => token.IsKind(SyntaxKind.AwaitKeyword)));
        var result = waits ? gives ? "async Task<object>" : "async Task" : gives ? "object" : "void";
        string[] method =
        [
            $"/// <summary>{SecurityElement.Escape(description)}</summary>",
            .. _parameters.Where(each => each.About != "").Select(each => $"/// <param name=\"{each.Name}\">{SecurityElement.Escape(each.About)}</param>"),
            $"{result} {name}({string.Join(", ", _parameters.Select(each => each.Written).OrderBy(written => written.Contains('=')))})",
            "{",
            Indented(gives && falls ? $"{body}\nreturn null;" : body),
            "}\n",
        ];
        string[] parts = [string.Join("\n", root.Usings), .. types.Select(type => type.ToFullString().Trim()), string.Join("\n", method)];
        return string.Join("\n\n", parts.Where(part => part != ""));
    }

    private void CheckItStandsAlone(string name)
    {
        var declared = Nodes.OfType<LocalFunctionStatementSyntax>().Select(function => function.Identifier.ValueText).ToList();
        var called = Nodes.OfType<InvocationExpressionSyntax>().Select(call => call.Expression.ToString()).ToList();
        if (_script.Statements.TrueForAll(statement => statement is LocalFunctionStatementSyntax) || (declared.Contains("Main") && !called.Contains("Main")))
        {
            throw new InvalidOperationException($"it must have top-level statements that do its work, or a method named {name}");
        }

        if (called.Contains(name) && !declared.Contains(name))
        {
            throw new InvalidOperationException($"it calls {name}, so under that name it would call itself. Choose another");
        }

        var entries = Nodes.OfType<ElementAccessExpressionSyntax>()
            .Where(entry => entry is { Expression: IdentifierNameSyntax { Identifier.Text: "State" }, ArgumentList.Arguments: [var key] } && IsKey(key.Expression));
        var tested = called.Exists(call => call.StartsWith("State.", StringComparison.Ordinal));
        foreach (var uses in entries.GroupBy(entry => entry.ArgumentList.ToString()).Where(_ => !tested))
        {
            if (!uses.Any(use => IsFallback(use) || (use.Parent is AssignmentExpressionSyntax { OperatorToken.Text: "=" or "??=" } write && write.Left == use)))
            {
                throw SavedScript.Refusal(uses.First(), $"it needs {uses.First()} from an earlier script, but a saved script has a State of its own");
            }
        }
    }

    private void ReplaceArgs()
    {
        var taken = _script.Root.DescendantTokens().Where(token => token.IsKind(SyntaxKind.IdentifierToken)).Select(token => token.ValueText).ToHashSet();
        var reads = Nodes.OfType<IdentifierNameSyntax>()
            .Where(name => name.Identifier.Text == "Args" && _model.GetSymbolInfo(name).Symbol is IPropertySymbol { ContainingType.Name: "Globals" })
            .Select(ReadOfArgs);
        foreach (var uses in reads.GroupBy(read => read.Key))
        {
            // Its name in the tool's definition is in snake case, which drops the underscore.
            var name = taken.Contains(uses.Key) || SyntaxFacts.GetKeywordKind(uses.Key) != SyntaxKind.None ? uses.Key + "_" : uses.Key;
            if (!SyntaxFacts.IsValidIdentifier(name))
            {
                throw SavedScript.Refusal(uses.First().Node, $"the key \"{uses.Key}\" of Args cannot be the name of a parameter");
            }

            _parameters.Add((name, $"Json {name}{(uses.Any(use => use.Optional) ? " = null" : "")}", ""));
            _changes.AddRange(uses.Select(use => new TextChange(use.Node.Span, use.Before + name + use.After)));
        }
    }

    private (SyntaxNode Node, string Key, bool Optional, string Before, string After) ReadOfArgs(IdentifierNameSyntax args)
    {
        if (args.Parent is ElementAccessExpressionSyntax { ArgumentList.Arguments: [var index] } entry && IsKey(index.Expression))
        {
            return (entry, index.GetFirstToken().ValueText, IsFallback(entry), "", "");
        }

        var call = args.Parent?.Parent as InvocationExpressionSyntax;
        return ((args.Parent as MemberAccessExpressionSyntax)?.Name.Identifier.Text, call?.ArgumentList.Arguments.Select(each => each.Expression).ToArray()) switch
        {
            ("ContainsKey", [LiteralExpressionSyntax key]) => (call!, key.Token.ValueText, true, "(", " != null)"),
            ("GetValueOrDefault", [LiteralExpressionSyntax key]) => (call!, key.Token.ValueText, true, "", ""),
            ("GetValueOrDefault", [LiteralExpressionSyntax key, var other]) when _model.GetConstantValue(other).HasValue =>
                (call!, key.Token.ValueText, true, "(", $" ?? {other})"),
            _ => throw SavedScript.Refusal(args, "this use of Args hides its parameters. Read each as Args[\"name\"]"),
        };
    }

    private void TakeConstants(StatementSyntax statement)
    {
        if (statement is not LocalDeclarationStatementSyntax { Declaration: var declaration } local)
        {
            return;
        }

        var variables = declaration.Variables.Select(variable => (Syntax: variable, Symbol: (ILocalSymbol)_model.GetDeclaredSymbol(variable)!)).ToList();
        if (variables.TrueForAll(each => IsConstant(each.Syntax, each.Symbol)))
        {
            var about = local.GetTrailingTrivia().FirstOrDefault(trivia => trivia.IsKind(SyntaxKind.SingleLineCommentTrivia)).ToString().TrimStart('/').Trim();
            foreach (var (syntax, symbol) in variables)
            {
                var widens = declaration.Type.IsVar && symbol.Type.SpecialType == SpecialType.System_Int32 && UsesOf(symbol).All(TakesFractions);
                _parameters.Add((symbol.Name, $"{(widens ? "double" : symbol.Type.ToDisplayString().TrimEnd('?'))} {syntax}", about));
            }

            _changes.Add(new TextChange(TextSpan.FromBounds(local.SpanStart, local.FullSpan.End), ""));
        }
    }

    /// <summary>A variable that the script changes, such as a running total, is no setting. Nor is one that must be a constant.</summary>
    private bool IsConstant(VariableDeclaratorSyntax variable, ILocalSymbol symbol) =>
        variable.Initializer?.Value is LiteralExpressionSyntax { Token.Value: not (null or char) }
            or PrefixUnaryExpressionSyntax { OperatorToken.Text: "-", Operand: LiteralExpressionSyntax }
        && symbol.Type is { SpecialType: not (SpecialType.None or SpecialType.System_Object) }
        && !UsesOf(symbol).Any(use => use.Parent switch
        {
            AssignmentExpressionSyntax write => write.Left == use,
            PostfixUnaryExpressionSyntax or PrefixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" } => true,
            ArgumentSyntax argument => argument.RefKindKeyword != default,
            BinaryExpressionSyntax { OperatorToken.Text: "is" } test => test.Right == use,
            _ => symbol.IsConst && use.Ancestors().Any(outer => outer is PatternSyntax or CaseSwitchLabelSyntax or ParameterSyntax
                or LocalDeclarationStatementSyntax { IsConst: true }),
        });

    private IEnumerable<ExpressionSyntax> UsesOf(ISymbol variable) => Nodes.OfType<IdentifierNameSyntax>()
        .Where(name => name.Identifier.ValueText == variable.Name && SymbolEqualityComparer.Default.Equals(_model.GetSymbolInfo(name).Symbol, variable));

    /// <summary>Whether a double would surely do in place of this whole number: it only ends up in a tool's arguments, a text or a fraction.</summary>
    private bool TakesFractions(SyntaxNode value) =>
        _model.GetTypeInfo(value).ConvertedType?.SpecialType is SpecialType.System_Double or SpecialType.System_Single || value.Parent switch
        {
            BinaryExpressionSyntax { OperatorToken.Text: "+" or "-" or "*" } or PrefixUnaryExpressionSyntax { OperatorToken.Text: "-" }
                or ParenthesizedExpressionSyntax or ExpressionElementSyntax or CollectionExpressionSyntax or AnonymousObjectMemberDeclaratorSyntax
                or AnonymousObjectCreationExpressionSyntax or InitializerExpressionSyntax { Parent: ImplicitArrayCreationExpressionSyntax }
                or ImplicitArrayCreationExpressionSyntax => TakesFractions(value.Parent),
            EqualsValueClauseSyntax { Parent: VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { Type.IsVar: true } } variable } =>
                !value.DescendantTokens().Any(token => token.ValueText == variable.Identifier.ValueText)
                && UsesOf(_model.GetDeclaredSymbol(variable)!).All(TakesFractions),
            ArgumentSyntax { Parent.Parent: InvocationExpressionSyntax call } =>
                Preprocessor.ToolName(call) is not null && _model.GetMemberGroup(call.Expression).IsEmpty && _model.GetSymbolInfo(call.Expression).Symbol is null,
            InterpolationSyntax { FormatClause: null } or ReturnStatementSyntax { Parent: GlobalStatementSyntax } => true,
            _ => false,
        };
}
