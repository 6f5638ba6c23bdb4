using System.IO;
using Hybrid.Host.Hooking;
using Hybrid.Host.Instrumenting;
using Hybrid.Host.Policy;

namespace Hybrid.Host.Compiling;

/// <summary>What is compiled once for a catalog: its bindings, and the compilations that each snippet is added to.</summary>
internal sealed class CompilerSetup
{
    private const string Prelude = """
        global using static Tools;
        global using static Hybrid.Scripting.Globals;
        global using static Hybrid.Scripting.Conveniences;
        global using Json = Hybrid.Json;
        global using JsonKind = Hybrid.JsonKind;
        global using ToolException = Hybrid.ToolException;
        global using Console = Hybrid.Scripting.ScriptConsole;
        global using JsonSerializer = Hybrid.Scripting.ScriptSerializer;
        #line hidden
        static class __Hooks
        {
            static void Mention()
            {
                global::Hybrid.Runtime.Guard.Enter(0L);
                global::Hybrid.Runtime.Guard.Tick();
                global::Hybrid.Runtime.Guard.At(0);
                global::Hybrid.Runtime.Guard.Handles(global::Hybrid.Runtime.Guard.CleansUp());
            }
        }
        """;

    // Debug code keeps lines exact, and is quicker to turn into machine code, which outweighs its slower loops.
    private static readonly CSharpCompilationOptions s_options = new(
        OutputKind.DynamicallyLinkedLibrary, optimizationLevel: OptimizationLevel.Debug, warningLevel: 0, concurrentBuild: false);

    private readonly Lazy<CSharpCompilation> _wide;
    private readonly TypeIndex _types;
    private readonly string[] _usings;

    /// <exception cref="InvalidOperationException">The bindings do not compile against the target.</exception>
    public CompilerSetup(string key, string bindingsSource, Target target, Allowlist allowlist)
    {
        (Key, Allowlist, IsForeign) = (key, allowlist, target.IsForeign);
        Bindings = CompileBindings(key, bindingsSource, target);
        var bindings = MetadataReference.CreateFromImage(Bindings);
        Narrow = Base([.. target.Common, bindings], target.CommonUsings);
        _wide = new(() => Base([.. target.All, bindings], target.AllUsings));
        Effects = IsForeign && new ApiEffects(allowlist.Rules) is { NeedHooks: true } effects ? effects : null;
        (_types, _usings) = (new TypeIndex(Narrow), target.AllUsings);
        var tools = ((IAssemblySymbol)Narrow.GetAssemblyOrModuleSymbol(bindings)!).GetTypeByMetadataName("Tools")!;
        ToolNames = [.. tools.MemberNames];
        var types = tools.GetTypeMembers("Types").Single().GetTypeMembers();
        TypeNames = [.. types.Select(type => type.Name)];
        ArrayMembers = [.. types.SelectMany(type => type.GetMembers())
            .Where(member => member is IPropertySymbol { Type: IArrayTypeSymbol }).Select(member => member.Name)];
    }

    public string Key { get; }

    public Allowlist Allowlist { get; }

    /// <inheritdoc cref="Target.IsForeign"/>
    public bool IsForeign { get; }

    /// <summary>Null unless snippets run in an application that wants to hear of their changes.</summary>
    public ApiEffects? Effects { get; }

    public byte[] Bindings { get; }

    public HashSet<string> ToolNames { get; }

    public HashSet<string> TypeNames { get; }

    public HashSet<string> ArrayMembers { get; }

    public CSharpCompilation Narrow { get; }

    public CSharpCompilation Wide => _wide.Value;

    /// <summary>Whether one of the framework's namespaces that <see cref="Wide"/> imports has a type of this name.</summary>
    public bool IsFrameworkType(SimpleNameSyntax name) => IsForeign && _usings.Any(space =>
        Narrow.GetTypeByMetadataName($"{space}.{name.Identifier.ValueText}{(name.Arity > 0 ? "`" + name.Arity : "")}")
            is { DeclaredAccessibility: Accessibility.Public });

    /// <summary>The application's types that a name may mean if its namespace was not imported. Allowed ones shut out the rest.</summary>
    public List<INamedTypeSymbol> TypesNamed(SimpleNameSyntax name)
    {
        var types = IsForeign ? _types.Named(name) : [];
        return types.FindAll(type => Allowlist.Allows(ApiName.Of(type))) is [_, ..] allowed ? allowed : types;
    }

    private static byte[] CompileBindings(string key, string source, Target target)
    {
        var image = new MemoryStream();
        var result = CSharpCompilation.Create($"Hybrid.Bindings.{key}", [SourceEdits.Parse(source)], target.Common, s_options)
            .Emit(image);
        return result.Success
            ? image.ToArray()
            : throw new InvalidOperationException($"The bindings do not compile: {result.Diagnostics.First(SourceEdits.IsError)}");
    }

    private static bool HasNamespace(Compilation compilation, string name) => name.Split('.').Aggregate(
        (INamespaceSymbol?)compilation.GlobalNamespace,
        (space, part) => space?.GetMembers(part).OfType<INamespaceSymbol>().FirstOrDefault()) is not null;

    private CSharpCompilation Base(MetadataReference[] references, string[] usings)
    {
        var options = s_options.WithModuleName(CompiledSnippet.ModuleName).WithAllowUnsafe(Allowlist.AllowsUnsafe);
        var empty = CSharpCompilation.Create(Instrumenter.AssemblyName, [], references, options);
        var prelude = string.Concat(usings.Where(name => name.Contains('=') || HasNamespace(empty, name))
            .Select(name => $"global using {name};\n")) + Prelude;

        // Records need this type, which Mono lacks.
        var marker = empty.GetTypeByMetadataName("System.Runtime.CompilerServices.IsExternalInit");
        if (marker is not { DeclaredAccessibility: Accessibility.Public })
        {
            prelude += "\nnamespace System.Runtime.CompilerServices { static class IsExternalInit { } }";
        }

        return empty.AddSyntaxTrees(SourceEdits.Parse(prelude, "prelude"));
    }
}
