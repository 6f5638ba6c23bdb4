using System.Reflection.Metadata;

namespace Hybrid.Host.Policy;

/// <summary>Decides which types and members a snippet may use. The owner's rules come before the default ones.</summary>
internal sealed class Allowlist
{
    private readonly RuleTable _owner;

    public Allowlist(IEnumerable<string> ownerRules)
    {
        Rules = [.. ownerRules.Select(Rule.Parse)];
        _owner = new(Rules.Where(rule => rule.IsPermission));
    }

    /// <summary>The owner's, including those that say what a call does.</summary>
    public Rule[] Rules { get; }

    public bool AllowsDynamic => _owner.Named("dynamic")?.Kind == RuleKind.Allow;

    public bool AllowsUnsafe => _owner.Named("unsafe")?.Kind == RuleKind.Allow;

    public bool Allows(ApiName name) =>
        name.Type == ""
        || (_owner.Allows(name)
            ?? (IsUnsafe(name) ? false : (bool?)null)
            ?? DefaultRules.Allowed.Allows(name)
            ?? (AllowsDynamic ? DefaultRules.Dynamic.Allows(name) : null)
            ?? IsStandardException(name));

    /// <summary>Why a name is refused, as the end of a sentence.</summary>
    public string Reason(ApiName name) => _owner.Narrowest(name) switch
    {
        { Reason: not "" and var reason } => reason,
        { } rule => $"the rule !{rule.Name} refuses it",
        _ when IsUnsafe(name) => "it can write anywhere in memory",
        _ => DefaultRules.Reasons.Narrowest(name)?.Reason ?? "it is not on the list of what snippets may use",
    };

    /// <summary>
    /// Everything in a compiled snippet that is not allowed. Its metadata lists each symbol as the compiler resolved it,
    /// including those that the source only implies, and is far cheaper to read than a semantic model.
    /// </summary>
    public List<ApiName> Audit(MetadataReader metadata) =>
    [
        .. metadata.MemberReferences.Select(member => ApiName.Of(metadata, member))
            .Concat(metadata.TypeReferences.Select(type => ApiName.Of(metadata, type)))
            .Where(name => !IsAttribute(name) && !Allows(name) && DefaultRules.CompilerHelpers.Allows(name) != true),
    ];

    /// <summary>Such as Vector.StoreUnsafe, which writes anywhere in memory without the keyword.</summary>
    private static bool IsUnsafe(ApiName name) =>
        name.Type.StartsWith("System.", StringComparison.Ordinal)
        && name.Member.Contains("Unsafe", StringComparison.Ordinal)
        && name.Member != "AwaitUnsafeOnCompleted";

    private static bool IsStandardException(ApiName name) =>
        name.Type.Split('.') is ["System", var type] && type.EndsWith("Exception", StringComparison.Ordinal)
            && name.Member != "TargetSite";

    /// <summary>The compiler adds many of these. Those that the source applies are checked there.</summary>
    private static bool IsAttribute(ApiName name) =>
        name.Member is "" or ".ctor"
        && name.Type.StartsWith("System.", StringComparison.Ordinal)
        && (name.Type.EndsWith("Attribute", StringComparison.Ordinal)
            || name.Type.StartsWith("System.Diagnostics.DebuggerBrowsable", StringComparison.Ordinal));
}
