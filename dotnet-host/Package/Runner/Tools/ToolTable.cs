#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Hybrid.Attach
{
    /// <summary>The editor's tools. A method that cannot be one is logged and left out, and the rest still work.</summary>
    internal sealed class ToolTable
    {
        private const BindingFlags AnyMethod =
            BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly;

        private readonly SortedDictionary<string, ToolMethod> _tools = new SortedDictionary<string, ToolMethod>(StringComparer.Ordinal);

        public ToolTable(RunnerOptions options)
        {
            var methods = options.ToolClasses.Distinct().SelectMany(type => type.GetMethods(AnyMethod));
            foreach (var method in methods.Where(method => method.IsDefined(typeof(ToolAttribute), inherit: false)))
            {
                try
                {
                    Add(new ToolMethod(method, options));
                }
                catch (NotSupportedException problem)
                {
                    options.Log($"Hybrid leaves out the tool {method.DeclaringType}.{method.Name}: {problem.Message}");
                }
            }
        }

        public Json Specs => Json.From(_tools.Values.Select(tool => tool.Spec))!;

        public ToolMethod? Find(string name) => _tools.TryGetValue(name, out var tool) ? tool : null;

        private void Add(ToolMethod tool) =>
            _tools[tool.Name] = Find(tool.Name) is null ? tool : throw new NotSupportedException($"another tool is named {tool.Name}.");
    }
}
