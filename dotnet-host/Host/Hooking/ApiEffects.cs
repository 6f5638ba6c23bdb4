using System.Text.RegularExpressions;
using Hybrid.Host.Policy;

namespace Hybrid.Host.Hooking;

/// <summary>What using a member of the application does. Its rules say, and where they do not, the member's name and shape.</summary>
internal sealed class ApiEffects
{
    private static readonly Regex s_reading =
        new("^((Try)?Get|Find|Is|Are|Has|Can|Contains|Compare|Equals|ToString)(?!Or[A-Z])($|[A-Z])");

    private readonly RuleTable _rules;

    public ApiEffects(IReadOnlyCollection<Rule> rules)
    {
        _rules = new RuleTable(rules.Where(rule => !rule.IsPermission && rule.Kind != RuleKind.Records));
        RecordedType = rules.LastOrDefault(rule => rule.Kind == RuleKind.Records)?.Name;
    }

    /// <summary>The base type of the objects that the application records for undo, if it records any.</summary>
    public string? RecordedType { get; }

    public bool NeedHooks => RecordedType is not null || !_rules.IsEmpty;

    /// <summary>Whether the application declares it, and neither the snippet, nor Hybrid, nor the framework.</summary>
    public static bool IsApplications(ISymbol symbol) =>
        ApiName.Of(symbol).Type.Split('.')[0] is not ("" or "System" or "Microsoft" or "Hybrid" or "Tools");

    public bool IsRecorded(ITypeSymbol? type) => type is not null && RecordedType is not null
        && (ApiName.Of(type).Type == RecordedType && type.ContainingType is null || IsRecorded(type.BaseType));

    /// <summary>The effect of a rule that names this very member.</summary>
    public RuleKind? Declared(ISymbol member) => _rules.OfMember(ApiName.Of(member))?.Kind;

    public RuleKind OfCall(IMethodSymbol method)
    {
        if (Declared(method) is { } declared)
        {
            return declared;
        }

        if (s_reading.IsMatch(method.Name) || method.MethodKind == MethodKind.DelegateInvoke
            || (method.IsStatic && method.ContainingType.IsValueType))
        {
            return RuleKind.Read;
        }

        // A static method that takes no object and returns nothing has its effect somewhere that we cannot record.
        return _rules.Narrowest(ApiName.Of(method))?.Kind ?? method switch
        {
            _ when RecordedType is null || !IsApplications(method) => RuleKind.Read,
            { IsStatic: false } => RuleKind.Undoable,
            _ when method.Parameters.Any(parameter => Holds(parameter.Type, IsRecorded)) => RuleKind.Undoable,
            _ => method.ReturnsVoid ? RuleKind.Irreversible : RuleKind.Read,
        };
    }

    /// <summary>Making an object does nothing more, unless it is a scope whose work is done as it is disposed of.</summary>
    public RuleKind OfConstructor(IMethodSymbol constructor) => Declared(constructor)
        ?? (constructor.ContainingType.AllInterfaces.Any(face => face.SpecialType == SpecialType.System_IDisposable)
            && _rules.Narrowest(ApiName.Of(constructor))?.Kind == RuleKind.Irreversible ? RuleKind.Irreversible : RuleKind.Read);

    /// <summary>A static field or property belongs to no object that could be recorded.</summary>
    public RuleKind OfStaticWrite(ISymbol member) => _rules.Narrowest(ApiName.Of(member))?.Kind
        ?? (RecordedType is not null && IsApplications(member) ? RuleKind.Irreversible : RuleKind.Read);

    /// <summary>Whether the type, or that of the items in it, passes the test.</summary>
    public static bool Holds(ITypeSymbol? type, Func<ITypeSymbol, bool> test) => type is not null && (test(type) || type switch
    {
        IArrayTypeSymbol array => Holds(array.ElementType, test),
        INamedTypeSymbol generic => generic.TypeArguments.Any(argument => Holds(argument, test)),
        ITypeParameterSymbol parameter => parameter.ConstraintTypes.Any(test),
        _ => false,
    });
}
