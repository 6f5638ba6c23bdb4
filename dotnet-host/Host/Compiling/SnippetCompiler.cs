using System.Collections.Immutable;
using System.IO;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using Hybrid.Host.Instrumenting;
using Hybrid.Host.Policy;
using Microsoft.CodeAnalysis.Emit;

namespace Hybrid.Host.Compiling;

/// <summary>From text to a checked, instrumented assembly: parse, adapt, compile, fix, check, instrument.</summary>
internal sealed class SnippetCompiler(CompilerSetup setup, string code)
{
    private const int MostAttempts = 6;

    private static readonly EmitOptions s_emitOptions = new(debugInformationFormat: DebugInformationFormat.PortablePdb);
    private static readonly HashSet<string> s_unknownNames =
        ["CS0103", "CS0234", "CS0246", "CS1069", "CS0012", "CS0656", "CS1980", "CS1061", "CS0518"];
    private static readonly HashSet<string> s_blocking = ["Result", "GetResult", "Wait", "WaitAll", "WaitAny"];

    private readonly SourceCheck _check = new(setup.Allowlist);

    /// <exception cref="RefusedException">The code cannot run.</exception>
    public CompiledSnippet Compile(int nestingLevels)
    {
        CheckNesting(nestingLevels);
        var parsed = TopLevel.Parse(code);
        if (TopLevel.ParseErrors(parsed).ToList() is [_, ..] unparsed)
        {
            throw new RefusedException(new ErrorExplainer(null, setup).Explain(unparsed), unparsed: true);
        }

        var trees = TopLevel.Split(Preprocessor.Apply(parsed, setup));
        var basis = setup.Narrow;
        for (var attempt = 1; ; attempt++)
        {
            var compilation = basis.AddSyntaxTrees(trees);
            var (image, symbols) = (new MemoryStream(), new MemoryStream());
            var result = compilation.Emit(image, symbols, options: s_emitOptions);
            if (result.Success)
            {
                return Finish(compilation, trees, parsed.GetRoot(), image.ToArray(), symbols.ToArray());
            }

            var errors = result.Diagnostics.Where(SourceEdits.IsError).ToList();
            SyntaxTree[] repaired = [.. trees.Select(tree =>
                new ErrorFixer(compilation.GetSemanticModel(tree), setup).Fix(errors))];
            if (!repaired.SequenceEqual(trees) && attempt < MostAttempts)
            {
                trees = repaired;
            }
            else if (basis == setup.Narrow && errors.Exists(error => s_unknownNames.Contains(error.Id)))
            {
                basis = setup.Wide;
            }
            else
            {
                // After `using UnityEngine;` has failed, a refusal of System's Debug would only mislead.
                var refusal = errors.Exists(IsInUsing) ? null : _check.FirstRefusal(compilation, trees);
                throw new RefusedException(refusal ?? new ErrorExplainer(compilation, setup).Explain(errors));
            }
        }
    }

    private static bool IsInUsing(Diagnostic error) =>
        error.Location.SourceTree?.GetRoot().FindNode(error.Location.SourceSpan)
            .FirstAncestorOrSelf<UsingDirectiveSyntax>() is not null;

    private CompiledSnippet Finish(Compilation compilation, SyntaxTree[] trees, SyntaxNode written, byte[] image, byte[] symbols)
    {
        using var pe = new PEReader(ImmutableArray.Create(image));
        using var pdb = MetadataReaderProvider.FromPortablePdbImage(ImmutableArray.Create(symbols));
        var refused = setup.Allowlist.Audit(pe.GetMetadataReader());
        if ((refused.Count > 0 || SourceCheck.IsNeeded(written)) && _check.FirstRefusal(compilation, trees) is { } refusal)
        {
            throw new RefusedException(refusal);
        }

        // A type that the source never names can be left in a signature, where it does nothing. A member cannot.
        if (refused.Find(name => name.Member != "") is { Type: not null } implied)
        {
            throw new RefusedException(SourceCheck.Refusal(implied.ToString(), 0));
        }

        var blocks = written.DescendantNodes().OfType<SimpleNameSyntax>()
            .Any(name => s_blocking.Contains(name.Identifier.ValueText));
        return Instrumenter.Instrument(image, pe, pdb.GetMetadataReader(), setup.Key + code, blocks)
            ?? throw new RefusedException(new Failure("syntax",
                "There is nothing to run: write top-level statements, or a class with a Main method.", 1));
    }

    /// <summary>Counts brackets before parsing, which deep nesting can make very slow.</summary>
    private void CheckNesting(int levels)
    {
        if (code.Count(letter => letter is '(' or '[' or '{') <= levels)
        {
            return;
        }

        var depth = 0;
        foreach (var token in SyntaxFactory.ParseTokens(code))
        {
            depth += token.Text switch { "(" or "[" or "{" => 1, ")" or "]" or "}" => -1, _ => 0 };
            if (depth > levels)
            {
                var line = code.AsSpan(0, token.SpanStart).Count('\n') + 1;
                throw new RefusedException(new Failure("limit",
                    $"The code nests more than {levels} levels deep (Limits.nesting_levels).", line));
            }
        }
    }
}
