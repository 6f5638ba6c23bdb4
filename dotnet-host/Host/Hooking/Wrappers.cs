using System.Text;
using Hybrid.Host.Policy;

namespace Hybrid.Host.Hooking;

/// <summary>
/// Writes the class that a hooked snippet calls in place of the application. Each wrapper has the signature of the
/// member that it stands for, so the snippet needs only another name, and hands the call to the runner's <c>ApiHooks</c>.
/// </summary>
internal sealed class Wrappers
{
    public const string ClassName = "__Api";
    public const string Class = "global::" + ClassName;
    public const string Prefix = "__Use";
    private const string Hooks = "global::Hybrid.Runtime.ApiHooks";

    private static readonly SymbolDisplayFormat s_withConstraints = SymbolDisplayFormat.FullyQualifiedFormat
        .AddGenericsOptions(SymbolDisplayGenericsOptions.IncludeTypeConstraints);

    private readonly Dictionary<ISymbol, string> _names = new(SymbolEqualityComparer.Default);
    private readonly StringBuilder _members = new($$"""
        public static T __Changing<T>(this T target) { {{Hooks}}.Changing(target); return target; }
        public static T __Created<T>(T made) { {{Hooks}}.Created(made); return made; }

        """);

    public string Source => $"#line hidden\nstatic class {ClassName} {{\n{_members}}}";

    public static string Spell(ITypeSymbol type) => type.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat);

    /// <summary>The name of a static method, or an extension method if the original has a receiver.</summary>
    public string OfMethod(IMethodSymbol method, RuleKind effect) => Add(method, name =>
    {
        var constructs = method.MethodKind == MethodKind.Constructor;
        var hasTarget = !method.IsStatic && !constructs;
        var owner = Spell(method.ContainingType);
        var generics = method.IsGenericMethod ? $"<{string.Join(", ", method.TypeParameters.Select(Spell))}>" : "";
        var constraints = method.ToDisplayString(s_withConstraints).Split(" where ", 2) is [_, var rest] ? "where " + rest : "";
        var parameters = method.Parameters.Select(Declare);
        var signature = (hasTarget || method.IsExtensionMethod ? "this " : "")
            + string.Join(", ", hasTarget ? parameters.Prepend($"{owner} __target") : parameters);

        // A lambda cannot use a parameter that is passed by reference, so it works on copies.
        var copies = string.Concat(method.Parameters.Select(each =>
            $"var __{each.Ordinal} = {(each.RefKind == RefKind.Out ? $"default({Spell(each.Type)})" : "@" + each.Name)}; "));
        var results = string.Concat(method.Parameters.Where(each => each.RefKind is RefKind.Out or RefKind.Ref)
            .Select(each => $"@{each.Name} = __{each.Ordinal}; "));
        var call = (constructs ? $"new {owner}" : $"{(hasTarget ? "__target" : owner)}.@{method.Name}{generics}")
            + $"({string.Join(", ", method.Parameters.Select(each => $"{Passing(each)}__{each.Ordinal}"))})";
        var result = constructs ? owner : method.ReturnsVoid ? null : Spell(method.ReturnType);
        var hook = Hook(method, effect, hasTarget, method.Parameters.Select(each => (each.Name, $"__{each.Ordinal}")),
            result is null ? $"{{ {call}; return null; }}" : call);
        return $"public static {result ?? "void"} {name}{generics}({signature}) {constraints} "
            + $"{{ {copies}var __result = {hook}; {results}{(result is null ? "" : $"return ({result})__result;")} }}";
    });

    /// <summary>The name of a method, an extension method unless the member is static, whose result has the member as <c>Value</c>.</summary>
    public string OfVariable(ISymbol member, ITypeSymbol type, RuleKind effect) => Add(member, name =>
    {
        var owner = Spell(member.ContainingType);
        var variable = $"{(member.IsStatic ? owner : "__target")}.@{member.Name}";
        var getter = member is IPropertySymbol { IsWriteOnly: true } ? "" : $"get => {variable};";
        var hook = Hook(member, effect, !member.IsStatic, [("value", "value")], $"{variable} = value");
        var (field, parameter, store) = member.IsStatic ? ("", "", "") : ($"public {owner} __target;", $"this {owner} target", "__target = target");
        return $"public sealed class {name}Access {{ {field} public {Spell(type)} Value {{ {getter} set => {hook}; }} }}\n"
            + $"public static {name}Access {name}({parameter}) => new {name}Access {{ {store} }};";
    });

    private static string Hook(ISymbol member, RuleKind effect, bool hasTarget, IEnumerable<(string Name, string Value)> arguments, string work)
    {
        var types = (member as IMethodSymbol)?.TypeParameters.Select(each => $"typeof({Spell(each)})") ?? [];
        return $"{Hooks}.{effect}(\"{ApiName.Of(member)}\", {(hasTarget ? "__target" : "null")}, "
            + $"new string[] {{ {string.Join(", ", arguments.Select(each => $"\"{each.Name}\""))} }}, "
            + $"new object[] {{ {string.Join(", ", arguments.Select(each => each.Value))} }}, "
            + $"new global::System.Type[] {{ {string.Join(", ", types)} }}, () => {work})";
    }

    private static string Passing(IParameterSymbol parameter) => parameter.RefKind switch
    {
        RefKind.None => "",
        RefKind.Out => "out ",
        RefKind.Ref => "ref ",
        _ => "in ",
    };

    private static string Declare(IParameterSymbol parameter)
    {
        var type = Spell(parameter.Type);
        var fallback = (parameter.HasExplicitDefaultValue ? parameter.ExplicitDefaultValue : null) switch
        {
            null => "default",
            float.PositiveInfinity or double.PositiveInfinity => "float.PositiveInfinity",
            float.NegativeInfinity or double.NegativeInfinity => "float.NegativeInfinity",
            float.NaN or double.NaN => "float.NaN",
            var value => $"({type})({SymbolDisplay.FormatPrimitive(value, quoteStrings: true, useHexadecimalNumbers: false)})",
        };
        return $"{(parameter.IsParams ? "params " : Passing(parameter))}{type} @{parameter.Name}{(parameter.IsOptional ? " = " + fallback : "")}";
    }

    private string Add(ISymbol member, Func<string, string> write)
    {
        if (!_names.TryGetValue(member, out var name))
        {
            _names[member] = name = Prefix + _names.Count;
            _members.AppendLine(write(name));
        }

        return name;
    }
}
