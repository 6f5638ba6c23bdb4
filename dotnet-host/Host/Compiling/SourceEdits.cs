using System.Text;

namespace Hybrid.Host.Compiling;

/// <summary>Changes to a snippet's text. None adds or removes a line, so each line keeps its number.</summary>
internal sealed class SourceEdits(SyntaxTree tree)
{
    private static readonly CSharpParseOptions s_options = new(LanguageVersion.Latest, DocumentationMode.None);

    private readonly HashSet<(int Start, int Order, int Length, string Text)> _edits = [];

    public bool Changed => _edits.Count > 0;

    /// <summary>Each tree of a compilation needs a path of its own, or Roslyn searches all references for duplicates.</summary>
    public static SyntaxTree Parse(string text, string path = "") => CSharpSyntaxTree.ParseText(text, s_options, path, Encoding.UTF8);

    public static bool IsError(Diagnostic diagnostic) => diagnostic.Severity == DiagnosticSeverity.Error;

    public void Insert(int position, string text) => _edits.Add((position, 0, 0, text));

    /// <summary>Wraps nest properly, even where they start or end at the same place.</summary>
    public void Wrap(SyntaxNode node, string before, string after)
    {
        _edits.Add((node.SpanStart, int.MaxValue - 1 - node.Span.Length, 0, before));
        _edits.Add((node.Span.End, int.MinValue + node.Span.Length, 0, after));
    }

    public void Replace(TextSpan span, string text)
    {
        var breaks = string.Concat(tree.GetText().ToString(span)
            .Select(letter => letter is '\r' or '\n' or '\u0085' or '\u2028' or '\u2029' ? letter : ' '));
        _edits.Add((span.Start, int.MaxValue, span.Length, text + breaks.Trim(' ')));
    }

    /// <summary>The text with its changes. One that falls inside a replaced part is dropped.</summary>
    public SyntaxTree Apply()
    {
        if (!Changed)
        {
            return tree;
        }

        var old = tree.GetText().ToString();
        var text = new StringBuilder();
        var copied = 0;
        foreach (var edit in _edits.OrderBy(edit => edit.Start).ThenBy(edit => edit.Order))
        {
            if (edit.Start >= copied)
            {
                text.Append(old, copied, edit.Start - copied).Append(edit.Text);
                copied = edit.Start + edit.Length;
            }
        }

        return Parse(text.Append(old, copied, old.Length - copied).ToString(), tree.FilePath);
    }
}
