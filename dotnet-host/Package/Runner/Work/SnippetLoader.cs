#nullable enable
using System;
using System.Collections.Concurrent;
using System.Reflection;
using Hybrid.Runtime;

namespace Hybrid.Attach
{
    /// <summary>Loads each snippet and each catalog's bindings once, since they stay until the editor reloads.</summary>
    internal static class SnippetLoader
    {
        private static readonly ConcurrentDictionary<string, Lazy<Assembly>> s_references = new ConcurrentDictionary<string, Lazy<Assembly>>();
        private static readonly ConcurrentDictionary<string, Assembly> s_snippets = new ConcurrentDictionary<string, Assembly>();

        static SnippetLoader() => AppDomain.CurrentDomain.AssemblyResolve += (_, wanted) =>
            s_references.TryGetValue(wanted.Name.Split(',')[0], out var known) ? known.Value : null;

        public static bool IsOwn(Assembly assembly) =>
            assembly.FullName!.StartsWith("Hybrid.Snippet.", StringComparison.Ordinal)
            || assembly.FullName.StartsWith("Hybrid.Bindings.", StringComparison.Ordinal);

        public static void AddBindings(string name, byte[] image, Func<byte[], Assembly> load) =>
            s_references.TryAdd(name, new Lazy<Assembly>(() => load(image)));

        /// <summary>The runtime does not find by itself an assembly that was loaded from memory.</summary>
        public static void AddReference(Assembly assembly)
        {
            if (assembly.Location.Length == 0)
            {
                s_references[assembly.GetName().Name!] = new Lazy<Assembly>(() => assembly);
            }
        }

        public static Assembly Load(string key, CompiledSnippet snippet, Func<byte[], Assembly> load) => s_snippets.GetOrAdd(key, _ => load(snippet.Image));
    }
}
