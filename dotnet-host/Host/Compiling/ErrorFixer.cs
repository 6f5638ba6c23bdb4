using System.Globalization;
using System.Text.RegularExpressions;

namespace Hybrid.Host.Compiling;

/// <summary>
/// Answers compile errors that have only one sensible fix, such as a missing cast from <c>double</c> to <c>float</c>.
/// It sees only code that does not compile, so the meaning of valid code never changes.
/// </summary>
internal sealed class ErrorFixer(SemanticModel model, CompilerSetup setup)
{
    private const string Json = "Hybrid.Json";

    private readonly SourceEdits _edits = new(model.SyntaxTree);

    public static SyntaxTree[] FixAll(Compilation compilation, SyntaxTree[] trees, List<Diagnostic> errors, CompilerSetup setup) =>
        [.. trees.Select(tree => new ErrorFixer(compilation.GetSemanticModel(tree), setup).Fix(errors))];

    /// <summary>The same tree if there was nothing to fix.</summary>
    public SyntaxTree Fix(IEnumerable<Diagnostic> errors)
    {
        var root = model.SyntaxTree.GetRoot();
        foreach (var error in errors.Where(error => error.Location.SourceTree == model.SyntaxTree))
        {
            string[] quoted = [.. Regex.Matches(error.GetMessage(CultureInfo.InvariantCulture), "'([^']+)'")
                .Select(match => match.Groups[1].Value)];
            Fix(error.Id, root.FindNode(error.Location.SourceSpan, getInnermostNodeForTie: true), quoted);
        }

        foreach (var access in root.DescendantNodes().OfType<MemberAccessExpressionSyntax>())
        {
            MemberFixer.Fix(access, model, _edits);
        }

        return _edits.Apply();
    }

    private static bool IsRecord(string type) => type.StartsWith("Tools.Types.", StringComparison.Ordinal);

    private static bool IsVector(string type) => !IsRecord(type) && Regex.IsMatch(type, @"\.(Vector[234](Int)?|Quaternion|Color|Rect|Bounds)$");

    private static bool IsNumbers(string type) => Regex.IsMatch(type, @"^(double|float|long|int)\[\]$");

    private static bool IsList(string type) => type.EndsWith("[]", StringComparison.Ordinal)
        || Regex.IsMatch(type, @"^System\.Collections\.Generic\.(List|IEnumerable)<");

    private static bool IsInside(SyntaxNode node, params string[] methods) =>
        node.Parent?.FirstAncestorOrSelf<InvocationExpressionSyntax>()?.Expression is MemberAccessExpressionSyntax access
        && methods.Contains(access.Name.Identifier.Text);

    private void Fix(string id, SyntaxNode node, string[] quoted)
    {
        switch (id, node, quoted)
        {
            case (_, _, _) when node.FirstAncestorOrSelf<ExpressionStatementSyntax>() is { } preview
                && preview.ToString().StartsWith(Preprocessor.Inserted + ".Preview", StringComparison.Ordinal):
                _edits.Replace(preview.Span, "");
                break;
            case ("CS0029", { Parent: ReturnStatementSyntax statement }, ["void", _]):
                _edits.Replace(statement.ReturnKeyword.Span, "{");
                _edits.Insert(statement.Span.End, " return null; }");
                break;
            case ("CS0029" or "CS0266" or "CS1503", ExpressionSyntax value, [var from, var to]):
                Convert(value is AssignmentExpressionSyntax compound ? compound.Right : value, from, to);
                break;
            case ("CS1061" or "CS1929", AwaitExpressionSyntax { Expression: InvocationExpressionSyntax call } needless, _)
                when setup.ToolNames.Contains(Preprocessor.ToolName(call) ?? ""):
                _edits.Replace(needless.AwaitKeyword.Span, "");
                break;
            case ("CS0664", LiteralExpressionSyntax literal, ["float", ..]):
                _edits.Wrap(literal, "(float)", "");
                break;
            case ("CS0030", CastExpressionSyntax cast, [Json, var to]):
                Convert(cast.Expression, Json, to);
                break;
            case ("CS0039", BinaryExpressionSyntax cast, [Json, var to]):
                Convert(cast.Left, Json, to);
                break;
            case ("CS8121", _, ["Json", _]) when node.FirstAncestorOrSelf<IsPatternExpressionSyntax>() is { } test:
                _edits.Wrap(test.Expression, $"{Preprocessor.Inserted}.Match<{node}>(", ")");
                break;
            case ("CS0019", BinaryExpressionSyntax sum, [_, var left, var right]):
                FixOperands(sum.Left, left, sum.Right, right);
                break;
            case ("CS0019", AssignmentExpressionSyntax sum, [_, var left, var right]):
                FixOperands(sum.Left, left, sum.Right, right);
                break;
            case ("CS9174" or "CS9176", CollectionExpressionSyntax collection, _):
                FixCollection(collection);
                break;
            case ("CS0826", ImplicitArrayCreationExpressionSyntax mixed, _):
                _edits.Insert(mixed.NewKeyword.Span.End, " object");
                break;
            case ("CS0246" or "CS0103", IdentifierNameSyntax { Parent: not InvocationExpressionSyntax } name, _)
                when setup.TypeNames.Contains(name.Identifier.Text):
                _edits.Insert(name.SpanStart, "global::Tools.Types.");
                break;
            case ("CS0246" or "CS0103", SimpleNameSyntax name, _):
                FixUnknown(name);
                break;
            case ("CS0229", IdentifierNameSyntax { Identifier.Text: "Args", Parent: not InvocationExpressionSyntax } name, _):
                _edits.Insert(name.SpanStart, "global::Hybrid.Scripting.Globals.");
                break;
            case ("CS0021", ElementAccessExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "Args" } name }, _):
                _edits.Insert(name.SpanStart, "global::Hybrid.Scripting.Globals.");
                break;
            case ("CS0118", IdentifierNameSyntax { Parent: InvocationExpressionSyntax } name, _)
                when setup.ToolNames.Contains(name.Identifier.Text):
                _edits.Insert(name.SpanStart, "global::Tools.");
                break;
            case ("CS0119", IdentifierNameSyntax { Parent: MemberAccessExpressionSyntax } type, _)
                when setup.ToolNames.Contains(type.Identifier.Text):
                FixAmbiguity(type);
                break;
            case ("CS0104", SimpleNameSyntax name, _):
                FixAmbiguity(name);
                break;
        }
    }

    /// <summary>Supplies a missing <c>using</c>, or the class before a method that an engine's scripts inherit, such as Instantiate.</summary>
    private void FixUnknown(SimpleNameSyntax name)
    {
        if (name.Parent is InvocationExpressionSyntax or ArgumentSyntax)
        {
            if (setup.Effects?.RecordedType is { } root && model.Compilation.GetTypeByMetadataName(root)?
                .GetMembers(name.Identifier.ValueText).Any(member => member is IMethodSymbol { IsStatic: true }) == true)
            {
                _edits.Insert(name.SpanStart, $"global::{root}.");
            }
        }
        else if (name.FirstAncestorOrSelf<UsingDirectiveSyntax>() is null && !setup.IsFrameworkType(name)
            && (SyntaxFacts.IsInTypeOnlyContext(name) || (name.Parent is MemberAccessExpressionSyntax && char.IsUpper(name.Identifier.ValueText[0])))
            && setup.TypesNamed(name) is [var meant])
        {
            _edits.Insert(name.SpanStart, $"global::{meant.ContainingNamespace}.");
        }
    }

    /// <summary>Spells out a type's name. Where an engine's clashes with System's, the engine's is meant if it can be.</summary>
    private void FixAmbiguity(SimpleNameSyntax name)
    {
        var instantiated = name.Parent is not MemberAccessExpressionSyntax;
        var types = model.LookupNamespacesAndTypes(name.SpanStart, name: name.Identifier.ValueText).OfType<INamedTypeSymbol>()
            .Where(type => type.Arity == name.Arity && !(instantiated && type.IsStatic))
            .Select(type => $"{type.ContainingNamespace}.{type.Name}")
            .ToList();
        var foreign = types.FindAll(type => !type.StartsWith("System.", StringComparison.Ordinal));
        if ((types.Count > 1 ? foreign : types) is [var meant])
        {
            _edits.Replace(name.Identifier.Span, "global::" + meant);
        }
    }

    private void Convert(ExpressionSyntax value, string from, string to)
    {
        // The message names whichever overload comes first, which for numbers is seldom the one that loses nothing.
        var unlikely = to is "decimal" or "byte" or "sbyte" or "short" && value.Parent is ArgumentSyntax;
        if (from == Json && (unlikely || IsInside(value, "Sum", "Average")))
        {
            to = "double";
        }

        if ((from.TrimEnd('?'), to.TrimEnd('?')) is ("double", "float") or ("long", "int")
            || (from, to) is ("double?", "double") or ("long?", "long") or ("bool?", "bool"))
        {
            _edits.Wrap(value, $"checked(({to})(", "))");
        }
        else if ((from == Json && !to.Contains("Span<", StringComparison.Ordinal))
            || (to == Json && from is not ("void" or "method group"))
            || (IsVector(from) && (IsRecord(to) || IsNumbers(to)))
            || (IsVector(to) && (IsRecord(from) || IsNumbers(from)))
            || (IsNumbers(from) && IsNumbers(to))
            || (IsList(from) && IsList(to) && IsToolData(value)))
        {
            _edits.Wrap(value, $"{Preprocessor.Inserted}.Convert<{to}>(", ")");
        }
    }

    /// <summary>Whether the value is read from, or written to, a member of a generated class.</summary>
    private bool IsToolData(ExpressionSyntax value) => new[] { value, (value.Parent as AssignmentExpressionSyntax)?.Left }
        .Any(side => side is not null && model.GetSymbolInfo(side).Symbol?.ContainingType?.ToDisplayString() is { } owner
            && (owner == "Tools" || IsRecord(owner)));

    private void FixOperands(ExpressionSyntax left, string leftType, ExpressionSyntax right, string rightType)
    {
        foreach (var (value, type, other) in new[] { (left, leftType, rightType), (right, rightType, leftType) })
        {
            if (IsVector(other) || other is "Vector2" or "Vector3" or "Vector4")
            {
                var vector = model.GetTypeInfo(value == left ? right : left).Type!.ToDisplayString();
                Convert(value, model.GetTypeInfo(value).Type?.ToDisplayString() ?? type, type is "double" ? "float" : vector);
            }
            else if (type == "Json" && other == "bool")
            {
                Convert(value, Json, other);
            }
        }
    }

    private void FixCollection(CollectionExpressionSyntax collection)
    {
        if (collection.Parent is EqualsValueClauseSyntax or ForEachStatementSyntax && collection.Elements.Any()
            && collection.Elements.All(element => element is ExpressionElementSyntax))
        {
            _edits.Replace(collection.OpenBracketToken.Span, "new[] {");
            _edits.Replace(collection.CloseBracketToken.Span, "}");
        }
        else
        {
            _edits.Wrap(collection, "((object[])", ")");
        }
    }
}
