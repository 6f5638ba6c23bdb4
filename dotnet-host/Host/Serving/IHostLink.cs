namespace Hybrid.Host.Serving;

/// <summary>Carries all the messages of a run in this process, from its first to its last.</summary>
public interface IHostLink : IRunLink
{
    /// <summary>Names the run that the dispatcher's next messages are for. It comes before all else.</summary>
    void Serve(SnippetRun run);

    void Started();

    void Finished(Outcome outcome);
}
