#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Hybrid.Attach
{
    /// <summary>What a client learns on connecting: the tools, and all that the compiler must know of this process.</summary>
    internal static class Announcement
    {
        // Ordinary C# needs these, whether or not the editor has happened to load them. Each runtime has only some.
        private static readonly string[] s_standard =
        {
            "netstandard", "System", "System.Core", "System.Numerics", "System.Runtime", "System.Runtime.InteropServices",
            "System.Collections", "System.Collections.Concurrent", "System.Linq", "System.Memory", "System.Numerics.Vectors",
            "System.Runtime.Numerics", "System.Text.RegularExpressions", "System.Threading",
        };

        // The main thread waits for these, and so could not serve the tools that they call.
        private static readonly string[] s_refused = { "!System.Threading.Tasks.Parallel", "!System.Linq.ParallelEnumerable" };

        public static Json Of(RunnerState state)
        {
            var options = state.Options;
            var assemblies = options.Assemblies.Count > 0 ? options.Assemblies.Append(typeof(Runner).Assembly) : Loaded(options);
            return new Json
            {
                ["name"] = options.Name,
                ["instructions"] = options.Instructions,
                ["undoes"] = options.Transaction != null,
                ["tools"] = state.Tools.Specs,
                ["assemblies"] = Json.From(Paths(assemblies)),
                ["usings"] = Json.From(options.Namespaces),
                ["allow"] = Json.From(s_refused.Concat(options.Namespaces).Concat(options.Allow)),
            };
        }

        private static IEnumerable<string> Paths(IEnumerable<Assembly> assemblies) => assemblies
            .Where(assembly => !assembly.IsDynamic && File.Exists(assembly.Location))
            .GroupBy(assembly => assembly.GetName().Name, (_, namesakes) => namesakes.First().Location)
            .OrderBy(path => path, StringComparer.Ordinal);

        private static IEnumerable<Assembly> Loaded(RunnerOptions options)
        {
            var own = options.ToolClasses.Select(type => type.Assembly).Append(typeof(Runner).Assembly).Distinct();
            var frameworkFolder = Path.GetDirectoryName(typeof(object).Assembly.Location) ?? "";
            var standard = s_standard.Select(name => Path.Combine(frameworkFolder, name + ".dll")).Where(File.Exists);
            foreach (var name in own.SelectMany(assembly => assembly.GetReferencedAssemblies()).Concat(standard.Select(AssemblyName.GetAssemblyName)))
            {
                try
                {
                    Assembly.Load(name);
                }
                catch (Exception exception) when (exception is IOException or BadImageFormatException)
                {
                    // The editor runs without it, and so must snippets.
                }
            }

            return AppDomain.CurrentDomain.GetAssemblies();
        }
    }
}
