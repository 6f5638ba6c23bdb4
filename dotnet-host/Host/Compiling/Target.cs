using System.IO;

namespace Hybrid.Host.Compiling;

/// <summary>The assemblies that snippets are compiled against, and the namespaces that they need not import.</summary>
internal sealed class Target
{
    // Each reference costs every compilation a little, so the rest are brought in only for a name that is not found.
    private static readonly string[] s_commonAssemblies =
    [
        "System.Runtime", "System.Runtime.InteropServices", "System.Collections", "System.Linq", "System.Memory",
        "System.Numerics.Vectors", "System.Threading",
    ];

    private static readonly string[] s_commonUsings =
        ["System", "System.Collections.Generic", "System.Linq", "System.Text", "System.Threading.Tasks"];

    // Some of these are here so that what is refused is reported as such, and not as unknown.
    private static readonly string[] s_rareUsings =
    [
        "System.Numerics", "System.Text.RegularExpressions", "System.Text.Json", "System.Text.Json.Nodes",
        "System.Globalization", "System.Collections", "System.Collections.Concurrent", "System.Collections.Immutable",
        "System.Threading", "System.Diagnostics", "System.IO", "System.Net.Http", "System.Net.Sockets",
        "System.Reflection", "System.Runtime.InteropServices",
    ];

    private readonly Lazy<MetadataReference[]> _all;

    private Target(MetadataReference[] common, Func<IEnumerable<string>> rare, string[] usings)
    {
        Common = common;
        _all = new(() => [.. Common, .. rare().Except(common.Select(reference => reference.Display!)).Select(Load)]);
        CommonUsings = [.. s_commonUsings.Union(usings)];
    }

    /// <summary>Whether snippets run in another process, such as an editor.</summary>
    public bool IsForeign { get; private init; }

    public MetadataReference[] Common { get; }

    public MetadataReference[] All => _all.Value;

    public string[] CommonUsings { get; }

    public string[] AllUsings => [.. CommonUsings.Union(s_rareUsings)];

    /// <summary>This process, given the folder of the SDK's reference assemblies.</summary>
    public static Target OfHost(string folder) => new(
        [.. s_commonAssemblies.Select(name => Load(Path.Combine(folder, name + ".dll"))), Load(typeof(Guard).Assembly.Location)],
        () => Directory.GetFiles(folder, "*.dll"),
        ["System.Numerics"]);

    /// <summary>Another process, given all its assemblies. One of them must hold Hybrid's runtime.</summary>
    public static Target OfAssemblies(string[] paths, string[] usings) =>
        new(References.Load(paths), () => [], usings) { IsForeign = true };

    private static MetadataReference Load(string path) => MetadataReference.CreateFromFile(path);
}
