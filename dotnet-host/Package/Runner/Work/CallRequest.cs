#nullable enable

namespace Hybrid.Attach
{
    /// <summary>A call of one of the editor's tools, which the dispatcher has let through.</summary>
    internal sealed class CallRequest : Request
    {
        private readonly string _tool;
        private readonly string _argumentsJson;

        public CallRequest(Client client, Frame frame)
            : base(client, frame.Id) => (_tool, _argumentsJson) = (frame.Text("tool"), frame.Body);

        protected override string Perform()
        {
            var tool = State.Tools.Find(_tool) ?? throw new ToolException($"The editor no longer has a tool named {_tool}.");
            var arguments = tool.Decode(Json.Parse(_argumentsJson)!);
            if (tool.Effect != Effect.Read && State.Options.RefuseChange(_tool) is string reason)
            {
                throw new ToolException(reason);
            }

            State.Lock.Take(Client, changes: tool.Effect != Effect.Read);
            State.Lock.Changes.Settle();
            return tool.Invoke(arguments)?.ToJsonString() ?? "null";
        }
    }
}
