namespace Hybrid.Host.Policy;

/// <summary>
/// Finds the narrowest rule for a name. From narrow to wide, a rule names a member, the start of members' names with
/// <c>*</c>, a type, the start of types' names, a namespace, a namespace and all below it with <c>.*</c>, or an
/// assembly in square brackets. Of two rules with one name, the later counts.
/// </summary>
internal sealed class RuleTable
{
    private readonly Dictionary<string, Rule> _rules = [];
    private readonly HashSet<string> _partlyAllowed = [];

    public RuleTable(IEnumerable<string> rules)
        : this(rules.Select(Rule.Parse))
    {
    }

    public RuleTable(IEnumerable<Rule> rules)
    {
        foreach (var rule in rules)
        {
            _rules[rule.Name] = rule;
            if (rule.Kind == RuleKind.Allow)
            {
                _partlyAllowed.Add(Parent(rule.Name));
            }
        }
    }

    public bool IsEmpty => _rules.Count == 0;

    /// <summary>Null if no rule applies. A type may be mentioned if any of its members is allowed.</summary>
    public bool? Allows(ApiName name) =>
        name.Member == "" && _partlyAllowed.Contains(name.Type) ? true : Narrowest(name)?.Kind.Equals(RuleKind.Allow);

    public Rule? Narrowest(ApiName name)
    {
        var space = Parent(name.Type);
        var rule = OfMember(name) ?? Matching(name.Type) ?? Named(space);
        for (; rule is null && space != ""; space = Parent(space))
        {
            rule = Named(space + ".*");
        }

        return rule ?? Named($"[{name.Assembly}]");
    }

    public Rule? OfMember(ApiName name) => name.Member == "" ? null : Matching($"{name.Type}.{name.Member}");

    public Rule? Named(string name) => _rules.GetValueOrDefault(name);

    private static string Parent(string name) => name[..Math.Max(name.LastIndexOf('.'), 0)];

    /// <summary>The rule for this name, or else for the longest start of its last part.</summary>
    private Rule? Matching(string name)
    {
        var rule = Named(name);
        for (var end = name.Length; rule is null && end > name.LastIndexOf('.') + 1; end--)
        {
            rule = Named(name[..end] + "*");
        }

        return rule;
    }
}
