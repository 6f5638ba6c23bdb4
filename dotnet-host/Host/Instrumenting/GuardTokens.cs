using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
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
            var (type, member) = ApiName.Of(metadata, handle);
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
    }

    public HashSet<int> Tools { get; } = [];

    public HashSet<int> TaskFailures { get; } = [];

    public HashSet<int> Awaits { get; } = [];

    public int Guard(string name) => _guards[name];
}
