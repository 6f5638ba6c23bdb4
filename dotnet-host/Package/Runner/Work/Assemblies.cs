#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Hybrid.Attach
{
    /// <summary>The assemblies that snippets are compiled against.</summary>
    internal sealed class Assemblies
    {
        // Ordinary C# needs these, whether or not the editor has happened to load them. Each runtime has only some.
        private static readonly string[] s_standard =
        {
            "netstandard", "System", "System.Core", "System.Numerics", "System.Runtime", "System.Runtime.InteropServices",
            "System.Collections", "System.Collections.Concurrent", "System.Linq", "System.Memory", "System.Numerics.Vectors",
            "System.Runtime.Numerics", "System.Text.RegularExpressions", "System.Threading",
        };

        public Assemblies(RunnerOptions options)
        {
            var all = options.Assemblies.Count > 0 ? options.Assemblies.Append(typeof(Runner).Assembly) : Loaded(options);
            foreach (var namesakes in all.Where(each => !each.IsDynamic && !SnippetLoader.IsOwn(each)).GroupBy(each => each.GetName().Name!))
            {
                var found = namesakes.Select(each => (Assembly: each, Path: options.LocateAssembly(each))).FirstOrDefault(each => File.Exists(each.Path));
                if (found.Path is null)
                {
                    Unlocated.Add(namesakes.Key);
                }
                else
                {
                    Paths.Add(found.Path);
                    SnippetLoader.AddReference(found.Assembly);
                }
            }
        }

        public SortedSet<string> Paths { get; } = new SortedSet<string>(StringComparer.Ordinal);

        /// <summary>The names of those that were loaded from memory, and whose file the editor does not know.</summary>
        public SortedSet<string> Unlocated { get; } = new SortedSet<string>(StringComparer.Ordinal);

        private static IEnumerable<Assembly> Loaded(RunnerOptions options)
        {
            var own = options.ToolClasses.Select(type => type.Assembly).Append(typeof(Runner).Assembly).Distinct();
            var frameworkFolder = typeof(object).Assembly.Location is { Length: > 0 } core ? Path.GetDirectoryName(core)! : "";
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

            return options.ListAssemblies();
        }
    }
}
