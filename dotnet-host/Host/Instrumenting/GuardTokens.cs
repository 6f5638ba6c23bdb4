using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using Hybrid.Host.Hooking;
using Hybrid.Host.Policy;

namespace Hybrid.Host.Instrumenting;

/// <summary>The metadata tokens that instrumenting needs. The prelude mentions each guard, so that it has one.</summary>
internal sealed class GuardTokens
{
    private readonly Dictionary<string, int> _guards = [];

    public GuardTokens(MetadataReader metadata)
    {
        foreach (var handle in metadata.MemberReferences)
        {
            var token = MetadataTokens.GetToken(handle);
            var (type, member, _) = ApiName.Of(metadata, handle);
            if (type == typeof(Guard).FullName)
            {
                _guards[member] = token;
            }
            else if (type == "Tools")
            {
                Tools.Add(token);
            }
            else if (member == "SetException")
            {
                TaskFailures.Add(token);
            }
            else if (member == "GetResult")
            {
                Awaits.Add(token);
            }
        }

        Tools.UnionWith(WrapperTokens(metadata));
    }

    /// <summary>The methods that may send a call to the dispatcher, which wants to know the line.</summary>
    public HashSet<int> Tools { get; } = [];

    public HashSet<int> TaskFailures { get; } = [];

    public HashSet<int> Awaits { get; } = [];

    public int Guard(string name) => _guards[name];

    private static IEnumerable<int> WrapperTokens(MetadataReader metadata)
    {
        var methods = metadata.TypeDefinitions.Select(metadata.GetTypeDefinition)
            .Where(type => metadata.StringComparer.Equals(type.Name, Wrappers.ClassName))
            .SelectMany(type => type.GetMethods())
            .Where(method => metadata.StringComparer.StartsWith(metadata.GetMethodDefinition(method).Name, Wrappers.Prefix))
            .Select(method => (EntityHandle)method).ToHashSet();
        var generic = Enumerable.Range(1, metadata.GetTableRowCount(TableIndex.MethodSpec)).Select(MetadataTokens.MethodSpecificationHandle)
            .Where(use => methods.Contains(metadata.GetMethodSpecification(use).Method));
        return methods.Concat(generic.Select(use => (EntityHandle)use)).Select(MetadataTokens.GetToken);
    }
}
