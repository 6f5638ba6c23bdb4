using System.Collections.Immutable;
using System.Globalization;
using System.IO;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using Hybrid.Host.Hooking;
using Hybrid.Host.Instrumenting;
using Hybrid.Host.Policy;
using Microsoft.CodeAnalysis.Emit;

namespace Hybrid.Host.Compiling;

/// <summary>From text to a checked, instrumented assembly: parse, adapt, compile, fix, check, hook, instrument.</summary>
internal sealed class SnippetCompiler(CompilerSetup setup, string code)
{
    public const int MostAttempts = 6;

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
            var emitted = Emit(compilation);
            var errors = emitted.Errors;
            if (errors.Count == 0)
            {
                Check(compilation, trees, parsed.GetRoot(), emitted.Image);
                var hooked = setup.Effects is { } effects ? HookWeaver.Weave(compilation, trees, effects) : null;
                return Instrument(hooked is null ? emitted : EmitHooked(basis.AddSyntaxTrees(hooked)), parsed.GetRoot());
            }

            var repaired = ErrorFixer.FixAll(compilation, trees, errors, setup);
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

    private static Emitted Emit(Compilation compilation)
    {
        var (image, symbols) = (new MemoryStream(), new MemoryStream());
        var result = compilation.Emit(image, symbols, options: s_emitOptions);
        return new Emitted(image.ToArray(), symbols.ToArray(), [.. result.Diagnostics.Where(SourceEdits.IsError)]);
    }

    /// <summary>A change that the hooks do not fit around is refused, since it would be made unseen.</summary>
    private static Emitted EmitHooked(Compilation compilation) => Emit(compilation) switch
    {
        { Errors: [var error, ..] } => throw new RefusedException(new Failure("policy",
            "This code changes the editor in a way that Hybrid cannot follow. Write the change as a plain call or assignment, "
                + $"with no spans or ref variables. ({error.GetMessage(CultureInfo.InvariantCulture)})",
            error.Location.SourceTree?.HasHiddenRegions() == false ? error.Location.GetLineSpan().StartLinePosition.Line + 1 : 0)),
        var emitted => emitted,
    };

    private void Check(Compilation compilation, SyntaxTree[] trees, SyntaxNode written, byte[] image)
    {
        using var pe = new PEReader(ImmutableArray.Create(image));
        var refused = setup.Allowlist.Audit(pe.GetMetadataReader());
        if ((refused.Count > 0 || SourceCheck.IsNeeded(written)) && _check.FirstRefusal(compilation, trees) is { } refusal)
        {
            throw new RefusedException(refusal);
        }

        // A type that the source never names can be left in a signature, where it does nothing. A member cannot.
        if (refused.Find(name => name.Member != "") is { Type: not null } implied)
        {
            throw new RefusedException(new Failure("policy", _check.Refusal(implied)));
        }
    }

    private CompiledSnippet Instrument(Emitted emitted, SyntaxNode written)
    {
        using var pe = new PEReader(ImmutableArray.Create(emitted.Image));
        using var pdb = MetadataReaderProvider.FromPortablePdbImage(ImmutableArray.Create(emitted.Symbols));
        var blocks = written.DescendantNodes().OfType<SimpleNameSyntax>()
            .Any(name => s_blocking.Contains(name.Identifier.ValueText));
        return Instrumenter.Instrument(emitted.Image, pe, pdb.GetMetadataReader(), setup.Key + code, blocks)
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

    private sealed record Emitted(byte[] Image, byte[] Symbols, List<Diagnostic> Errors);
}
