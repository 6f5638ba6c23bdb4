using System.Globalization;
using Hybrid.Host.Compiling;

namespace Hybrid.Host.Saving;

/// <summary>A snippet that is kept as a tool. All that is wrong with one is an InvalidOperationException with the reason.</summary>
internal sealed class SavedScript
{
    private static readonly HashSet<string> s_unknownNames = ["CS0103", "CS0117", "CS0234", "CS0246", "CS0426"];

    public SavedScript(string code)
    {
        Tree = TopLevel.Parse(code);
        if (TopLevel.ParseErrors(Tree).FirstOrDefault() is { } error)
        {
            throw Refusal(error);
        }
    }

    public SyntaxTree Tree { get; }

    public CompilationUnitSyntax Root => Tree.GetCompilationUnitRoot();

    public List<StatementSyntax> Statements => [.. Root.Members.OfType<GlobalStatementSyntax>().Select(member => member.Statement)];

    public static InvalidOperationException Refusal(SyntaxNode place, string reason) => Refusal(place.GetLocation(), reason);

    /// <summary>The method or function of one of these names that a last line could call.</summary>
    public Signature? Find(string[] names) => Root
        .DescendantNodes(node => node is CompilationUnitSyntax or GlobalStatementSyntax or BaseNamespaceDeclarationSyntax or TypeDeclarationSyntax)
        .Select(Signature.Of).FirstOrDefault(found => names.Contains(found?.Name));

    /// <summary>
    /// Checks what this script has been made into. The setup has no tools, since their editor may be closed. So where the
    /// script names something unknown, the errors that it had from the start do not count.
    /// </summary>
    public void Check(SavedScript made, CompilerSetup setup)
    {
        var before = Errors(setup);
        if (before.Count > 0 && !before.Exists(error => s_unknownNames.Contains(error.Id)))
        {
            throw Refusal(before[0]);
        }

        if (made.Errors(setup).Find(error => !before.Exists(known => known.Id == error.Id)) is { } fault)
        {
            throw new InvalidOperationException($"as a method it would not compile: {fault.GetMessage(CultureInfo.InvariantCulture)}");
        }
    }

    private static InvalidOperationException Refusal(Diagnostic error) => Refusal(error.Location, error.GetMessage(CultureInfo.InvariantCulture));

    private static InvalidOperationException Refusal(Location place, string reason) =>
        new($"line {place.GetLineSpan().StartLinePosition.Line + 1}: {reason}");

    private List<Diagnostic> Errors(CompilerSetup setup)
    {
        var trees = TopLevel.Split(Preprocessor.Apply(Tree, setup));
        for (var attempt = 1; ; attempt++)
        {
            var compilation = setup.Wide.AddSyntaxTrees(trees);
            List<Diagnostic> errors = [.. compilation.GetDiagnostics().Where(SourceEdits.IsError)];
            var repaired = ErrorFixer.FixAll(compilation, trees, errors, setup);
            if (errors.Count == 0 || repaired.SequenceEqual(trees) || attempt == SnippetCompiler.MostAttempts)
            {
                return errors;
            }

            trees = repaired;
        }
    }
}
