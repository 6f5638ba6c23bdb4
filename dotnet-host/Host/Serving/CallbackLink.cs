namespace Hybrid.Host.Serving;

/// <summary>The Python functions that put a run's messages on a gRPC stream.</summary>
public sealed class CallbackLink(Action<string, string> report, Action<int, string, string, int, bool> call) : IHostLink
{
    public void Serve(SnippetRun run)
    {
        // Python reads the stream, and hands the replies to the run itself.
    }

    public void Started() => report("started", "");

    public void Output(string text) => report("output", text);

    public void Call(int id, string tool, string argumentsJson, int line, bool overlap) =>
        call(id, tool, argumentsJson, line, overlap);

    public void Finished(Outcome outcome) => report("finished", outcome.ToJson().ToJsonString());
}
