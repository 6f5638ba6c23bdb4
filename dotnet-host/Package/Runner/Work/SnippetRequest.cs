#nullable enable
using System.Threading;
using Hybrid.Runtime;

namespace Hybrid.Attach
{
    /// <summary>A compiled snippet to run on the main thread, and its link to the dispatcher meanwhile.</summary>
    internal sealed class SnippetRequest : Request, IRunLink
    {
        private readonly string _key;
        private readonly CompiledSnippet _snippet;
        private readonly double _memoryBytes;
        private Thread? _mainThread;

        public SnippetRequest(Client client, Frame frame)
            : base(client, frame.Id)
        {
            var limits = frame.Header["limits"]!;
            _key = frame.Text("key");
            _snippet = CompiledSnippet.FromJson(frame.Header["snippet"]!);
            _memoryBytes = (double)limits["memory_mb"] * (1 << 20);
            Run = new SnippetRun(this, frame.Body, limits)
            {
                ArgsJson = (string?)frame.Header.GetValueOrDefault("args") ?? "",
                StackBytes = State.Options.StackBytes,
                Overlaps = !_snippet.Blocks,
            };
        }

        public SnippetRun Run { get; }

        public void Output(string text) => Client.Send(new Frame("output", Id, text));

        public void Call(int id, string tool, string argumentsJson, int line, bool overlap)
        {
            if (_snippet.Blocks && Thread.CurrentThread != _mainThread && State.Tools.Find(tool) != null)
            {
                const string Advice = "it needs the main thread, which this snippet may be blocking. Use await in place of Wait() and Result.";
                Run.Refuse(id, "tool", $"{tool} was not called: {Advice}", tool);
                return;
            }

            Client.Send(new Frame("call", Id, argumentsJson) { Header = { ["call"] = id, ["tool"] = tool, ["line"] = line, ["overlap"] = overlap } });
        }

        protected override string Perform()
        {
            _mainThread = Thread.CurrentThread;
            var assembly = SnippetLoader.Load(_key, _snippet);
            State.Lock.Take(Client, changes: true);
            using (new MemoryWatch(_memoryBytes, () => Run.End(Failure.OutOfMemory)))
            {
                return Run.Execute(_snippet, assembly).ToJson().ToJsonString();
            }
        }
    }
}
