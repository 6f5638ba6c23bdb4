#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Hybrid.Runtime;

namespace Hybrid.Attach
{
    /// <summary>A compiled snippet to run on the main thread, and its link to the dispatcher meanwhile.</summary>
    internal sealed class SnippetRequest : Request, IRunLink
    {
        // Tells an API member's name from a tool's, on the way through the run's outbox.
        private const char ApiMark = '\0';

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

        public ChangeTracker Changes => State.Lock.Changes;

        public void Output(string text) => Client.Send(new Frame("output", Id, text));

        public void Call(int id, string tool, string argumentsJson, int line, bool overlap)
        {
            if (_snippet.Blocks && Thread.CurrentThread != _mainThread && State.Tools.Find(tool) != null)
            {
                const string Advice = "it needs the main thread, which this snippet may be blocking. Use await in place of Wait() and Result.";
                Run.Refuse(id, "tool", $"{tool} was not called: {Advice}", tool);
                return;
            }

            var (type, name) = tool.Length > 0 && tool[0] == ApiMark ? ("admit", tool.Substring(1)) : ("call", tool);
            Client.Send(new Frame(type, Id, argumentsJson) { Header = { ["call"] = id, ["tool"] = name, ["line"] = line, ["overlap"] = overlap } });
        }

        /// <summary>Makes an irreversible call of the editor's own API if the dispatcher admits it, and reports how it went.</summary>
        public object? CallIrreversibly(string member, Dictionary<string, object?> arguments, Func<object?> call)
        {
            Changes.Settle();
            var shown = Json.From(arguments.ToDictionary(each => each.Key, each => new JsonEncoder(Strictness.Glance).Encode(each.Value, null)))!;
            var admitted = Json.Parse(Run.Await(Run.Send(ApiMark + member, shown.ToJsonString(), Guard.Line, overlap: false)));
            var problem = "";
            try
            {
                return call();
            }
            catch (Exception exception)
            {
                problem = $"{exception.GetType().Name}: {exception.Message}";
                throw;
            }
            finally
            {
                Client.Send(new Frame("made", Id, problem) { Header = { ["call"] = admitted } });
            }
        }

        /// <summary>Ends the snippet if the editor takes no change just now.</summary>
        public void CheckEditorTakes(string change)
        {
            if (State.Options.RefuseChange(change) is string reason)
            {
                Run.End(new Failure("denied", reason));
            }

            Guard.Tick();
        }

        protected override string Perform()
        {
            var options = State.Options;
            // With no recorder there is no telling a snippet that only reads.
            if (options.Recorder is null && options.RefuseChange("") is string reason)
            {
                return new Outcome { Failure = new Failure("denied", reason) }.ToJson().ToJsonString();
            }

            _mainThread = Thread.CurrentThread;
            var assembly = SnippetLoader.Load(_key, _snippet, options.LoadAssembly);
            State.Lock.Take(Client, changes: true);
            using (new MemoryWatch(_memoryBytes, () => Run.End(Failure.OutOfMemory)))
            {
                var outcome = Run.Execute(_snippet, assembly);
                if (outcome.Failure is null)
                {
                    Changes.Settle(all: true);
                }

                return outcome.ToJson().ToJsonString();
            }
        }
    }
}
