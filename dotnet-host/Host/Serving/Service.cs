using Hybrid.Host.Compiling;
using Hybrid.Host.Policy;
using Hybrid.Host.Saving;

namespace Hybrid.Host.Serving;

/// <summary>The .NET half of the service in protos/host.proto. The Python half calls it through pythonnet.</summary>
public sealed class Service
{
    private const string SampleBindings = """
        public static class Tools
        {
            static readonly Hybrid.Runtime.Binder binder = new Hybrid.Runtime.Binder("{\"tools\": {}, \"records\": {}}");
            public static class Types { public class Made : Hybrid.ToolRecord { public string Id => Get<string>("id"); } }
            public static Types.Made Make(object at, [System.Runtime.InteropServices.Optional] object name) =>
                binder.Call<Types.Made>("make", new object[] { at, name });
        }
        """;

    private const string SampleSnippet = """
        var ids = new List<string>();
        for (var i = 0; i < 3; i++) ids.Add(Make(at: [i, 0.5, Math.Sin(i)], name: $"n{i}").Id);
        Console.WriteLine(string.Join(", ", ids.Where(id => id != null)));
        return new { ids.Count };
        """;

    private readonly Worker _worker = new();
    private readonly Housekeeper _housekeeper = new();
    private readonly Dictionary<string, (CompilerSetup Setup, Lazy<LoadedAssembly> Bindings)> _bound = [];
    private readonly Lazy<Target> _host;

    private Service(string referenceFolder) => _host = new(() => Target.OfHost(referenceFolder));

    /// <summary>There from <see cref="Open"/> on.</summary>
    public static Service? Instance { get; private set; }

    /// <summary>Starts the service, and warms the compiler on another thread while the caller goes on loading.</summary>
    public static void Open(string referenceFolder)
    {
        var service = Instance = new Service(referenceFolder);
        new System.Threading.Thread(() =>
        {
            var setup = new CompilerSetup("sample", SampleBindings, service._host.Value, new Allowlist([]));
            new SnippetCompiler(setup, SampleSnippet).Compile(int.MaxValue);
        })
        { IsBackground = true }.Start();
    }

    /// <summary>
    /// Takes a Bindings message as JSON, and returns the compiled bindings in Base64 if they are for another process.
    /// </summary>
    public string Bind(string requestJson) => _worker.Ask(() =>
    {
        var request = Json.Parse(requestJson)!;
        string[] Strings(string field) => request[field]!.As<string[]>();

        foreach (var old in Strings("forget"))
        {
            if (_bound.Remove(old, out var forgotten) && forgotten.Bindings.IsValueCreated)
            {
                forgotten.Bindings.Value.Dispose();
            }
        }

        var foreign = Strings("references").Length > 0;
        var target = foreign ? Target.OfAssemblies(Strings("references"), Strings("usings")) : _host.Value;
        var setup = new CompilerSetup((string)request["key"]!, (string)request["source"]!,
            target, new Allowlist(Strings("allow")));
        _bound[setup.Key] = (setup, new(() => new LoadedAssembly(setup.Bindings)));
        return foreign ? Convert.ToBase64String(setup.Bindings) : "";
    });

    /// <summary>Returns a JSON object with either the <c>snippet</c> or its <c>refusal</c>.</summary>
    public string Compile(string key, string code, string limitsJson) => _worker.Ask(() =>
    {
        try
        {
            return new Json { ["snippet"] = Compile(key, code, Json.Parse(limitsJson)!).ToJson() }.ToJsonString();
        }
        catch (RefusedException refused)
        {
            return new Json { ["refusal"] = refused.Outcome.ToJson() }.ToJsonString();
        }
    });

    /// <summary>Returns the signature of a saved script's method, as JSON.</summary>
    public string ReadMethod(string code, string[] names) => _worker.Ask(() =>
        new SavedScript(code).Find(names)?.ToJson().ToJsonString() ?? throw new InvalidOperationException($"it must define a method named {names[0]}"));

    public string MakeMethod(string key, string code, string[] names, string description) =>
        _worker.Ask(() => Wrapping.Apply(code, names, description, _bound[key].Setup));

    /// <summary>Returns at once. The run's messages go to the link, and the last of them is always Finished.</summary>
    public void Start(string key, string code, string argsJson, string limitsJson, PipeLink link)
    {
        var limits = Json.Parse(limitsJson)!;
        var run = new SnippetRun(link, stateJson: null, limits) { ArgsJson = argsJson, StackBytes = Worker.SnippetStackBytes };
        link.Serve(run);
        _worker.Post(() => link.Finished(Run(key, code, limits, run, link)));
        _worker.Post(_housekeeper.Tidy);
    }

    private CompiledSnippet Compile(string key, string code, Json limits) =>
        new SnippetCompiler(_bound[key].Setup, code).Compile((int)Math.Min((double)limits["nesting_levels"], int.MaxValue));

    private Outcome Run(string key, string code, Json limits, SnippetRun run, PipeLink link)
    {
        try
        {
            var snippet = Compile(key, code, limits);
            using var loaded = new LoadedAssembly(snippet.Image, _bound[key].Bindings.Value.Assembly);
            link.Started();
            return run.Execute(snippet, loaded.Assembly);
        }
        catch (RefusedException refused)
        {
            return refused.Outcome;
        }
        catch (OutOfMemoryException)
        {
            return new Outcome { Failure = Failure.OutOfMemory };
        }
        catch (Exception exception)
        {
            return new Outcome { Failure = new Failure("host", $"The C# host failed: {exception}") };
        }
    }
}
