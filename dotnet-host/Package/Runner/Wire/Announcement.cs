#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Hybrid.Attach
{
    /// <summary>What a client learns on connecting: the tools, and all that the compiler must know of this process.</summary>
    internal static class Announcement
    {
        private const string Blocks = " the main thread would wait for it, and so could not serve the tools that it calls";

        private static readonly string[] s_refused = { "!System.Threading.Tasks.Parallel" + Blocks, "!System.Linq.ParallelEnumerable" + Blocks };

        public static Frame Welcome(RunnerState state, string proof)
        {
            var (options, assemblies) = (state.Options, new Assemblies(state.Options));
            var announcement = new Json
            {
                ["name"] = options.Name,
                ["instructions"] = options.Instructions,
                ["undoes"] = options.Transaction != null,
                ["tools"] = state.Tools.Specs,
                ["assemblies"] = Json.From(assemblies.Paths),
                ["unlocated"] = Json.From(assemblies.Unlocated),
                ["usings"] = Json.From(options.Namespaces),
                ["allow"] = Json.From(Rules(options)),
            };
            return new Frame("welcome", body: announcement.ToJsonString()) { Header = { ["proof"] = proof } };
        }

        private static IEnumerable<string> Rules(RunnerOptions options) => s_refused
            .Concat(options.Namespaces)
            .Concat(options.Allow)
            .Concat(options.Interceptors.Keys.Select(name => "intercepted " + name))
            .Concat(options.Recorder is null ? new string[0] : new[] { "records " + options.Recorder.ObjectType.FullName });
    }
}
