#nullable enable
using System;
using System.Diagnostics;
using System.Reflection;

namespace Hybrid.Attach
{
    /// <summary>A call of one of the editor's tools, which the dispatcher has let through.</summary>
    internal sealed class CallRequest : Request
    {
        private static readonly TimeSpan s_betweenProgress = TimeSpan.FromMilliseconds(200);

        private readonly string _tool;
        private readonly string _argumentsJson;
        private volatile bool _stopped;
        private bool _mayHaveChanged;
        private long _toldAt;

        public CallRequest(Client client, Frame frame)
            : base(client, frame.Id) => (_tool, _argumentsJson) = (frame.Text("tool"), frame.Body);

        public bool Stopped => _stopped || Client.Gone;

        public void Stop() => _stopped = true;

        public void Progress(string message)
        {
            if (RunnerState.Since(_toldAt) >= s_betweenProgress)
            {
                _toldAt = Stopwatch.GetTimestamp();
                Client.Send(new Frame("progress", Id, message));
            }
        }

        /// <summary>Only a tool's own ToolException promises that nothing has changed.</summary>
        protected override bool IsPartlyDone(Exception failure) =>
            _mayHaveChanged && failure is not TargetInvocationException { InnerException: ToolException { PartlyDone: false } };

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
            (_mayHaveChanged, ToolCall.Current) = (tool.Effect != Effect.Read, this);
            try
            {
                return tool.Invoke(arguments)?.ToJsonString() ?? "null";
            }
            finally
            {
                ToolCall.Current = null;
            }
        }
    }
}
