using System.Text.RegularExpressions;

namespace Hybrid.Host.Policy;

/// <summary>One line of an allowlist: <c>NAME</c>, <c>!NAME</c>, <c>!NAME REASON</c> or <c>KIND NAME</c>.</summary>
internal sealed record Rule(RuleKind Kind, string Name, string Reason)
{
    private const string Grammar =
        @"^(?:(?<kind>read|undoable|irreversible|intercepted|records) +|(?<refuse>!))?(?<name>\[[^]]*\]|\S*) *(?<reason>.*)";

    /// <summary>Whether it decides that a name may be used, as opposed to what using it does.</summary>
    public bool IsPermission => Kind is RuleKind.Allow or RuleKind.Refuse;

    public static Rule Parse(string text)
    {
        // Most are the default rules, which every host reads as it starts.
        if (!text.Contains(' '))
        {
            return new(text.StartsWith('!') ? RuleKind.Refuse : RuleKind.Allow, text.TrimStart('!'), "");
        }

        var parts = Regex.Match(text.Trim(), Grammar).Groups;
        var kind = parts["kind"].Success ? Enum.Parse<RuleKind>(parts["kind"].Value, ignoreCase: true)
            : parts["refuse"].Success ? RuleKind.Refuse
            : RuleKind.Allow;
        return new(kind, parts["name"].Value, parts["reason"].Value);
    }
}
