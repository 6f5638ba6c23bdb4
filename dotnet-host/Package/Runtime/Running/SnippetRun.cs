#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;
using Hybrid.Scripting;

namespace Hybrid.Runtime
{
    /// <summary>
    /// One run of a compiled snippet. <see cref="Execute"/> runs it on the calling thread; the other public members
    /// are for the thread that reads the dispatcher's messages.
    /// </summary>
    public sealed class SnippetRun
    {
        private readonly Mailbox _mailbox = new Mailbox();
        private readonly Outbox _outbox;
        private readonly Lazy<Json> _state;
        private readonly Lazy<Json> _args;
        private readonly long _messageBytes;
        private volatile bool _ended;
        private Failure? _reason;
        private Exception? _thrown;
        private SynchronizationContext? _outerContext;
        private int _finallyBlocks;

        /// <param name="link">Where output and calls go.</param>
        /// <param name="stateJson">The shared store, as an object. With null, a call that names no tool fetches it when it is first used.</param>
        /// <param name="limits">The fields of <c>hybrid.Limits</c>.</param>
        public SnippetRun(IRunLink link, string? stateJson, Json limits)
        {
            Link = link;
            _outbox = new Outbox(link, (long)limits["output_chars"]);
            _messageBytes = (long)limits["message_bytes"];
            _state = new Lazy<Json>(() => ParseObject(stateJson ?? Await(Send("", "", 0, overlap: false))));
            _args = new Lazy<Json>(() => ParseObject(ArgsJson));
        }

        /// <summary>What the snippet sees as <c>Args</c>: a JSON object, or nothing for an empty one.</summary>
        public string ArgsJson { get; set; } = "";

        /// <summary>How much of the calling thread's stack the snippet may use.</summary>
        public int StackBytes { get; set; } = 256 * 1024;

        /// <summary>
        /// Whether an Async twin returns before its reply. Turn it off for a snippet that
        /// <see cref="CompiledSnippet.Blocks"/>, if tools need the snippet's thread.
        /// </summary>
        public bool Overlaps { get; set; } = true;

        internal IRunLink Link { get; }

        internal bool Ended => _ended;

        internal Json State => _state.Value;

        internal Json Args => _args.Value;

        /// <summary>Sentences for the model, by the tool that they concern.</summary>
        internal ConcurrentDictionary<string, string> Notes { get; } = new ConcurrentDictionary<string, string>();

        internal string Preview { get; set; } = "";

        public Outcome Execute(CompiledSnippet snippet, Assembly loaded)
        {
            var outcome = new Outcome();
            _outerContext = SynchronizationContext.Current;
            var context = new SnippetContext(_mailbox, Fail, pooled: snippet.Blocks);
            SynchronizationContext.SetSynchronizationContext(context);
            Guard.Watch(this);
            try
            {
                _mailbox.Open();
                var value = Start((MethodInfo)loaded.ManifestModule.ResolveMethod(snippet.Entry)!, context);
                outcome.ValueJson = value is null ? "" : Bounded(ScriptConsole.AsJson(value), "The snippet's value");
            }
            catch (Exception exception)
            {
                Interlocked.CompareExchange(ref _thrown, exception, null);
            }

            _mailbox.Close();
            Guard.Watch(null);
            SynchronizationContext.SetSynchronizationContext(_outerContext);
            return Conclude(outcome, snippet, loaded.ManifestModule);
        }

        public void Reply(int id, string valueJson)
        {
            _outbox.Take(id)?.TrySetResult(valueJson);
            _mailbox.Wake();
        }

        public void Refuse(int id, string kind, string message, string tool)
        {
            var reply = _outbox.Take(id);
            reply?.TrySetException(new ToolException(kind, message, tool, (int)reply.Task.AsyncState!));
            _mailbox.Wake();
        }

        /// <summary>Ends the snippet at its next loop, call or wait. No tool call is sent after this returns.</summary>
        public void Stop() => End(new Failure("cancelled", "The run was stopped."));

        /// <summary>
        /// Runs work on the snippet's thread as soon as that waits for a tool, or ends. A stop never interrupts the work,
        /// which must not throw. Returns false, and does nothing, outside <see cref="Execute"/>.
        /// </summary>
        public bool TryPost(Action work) => _mailbox.Post(() => Guard.Unwatched(work, _outerContext), errand: true);

        internal void End(Failure? reason)
        {
            Interlocked.CompareExchange(ref _reason, reason, null);
            _ended = true;
            _outbox.Close();
            _mailbox.Stop();
        }

        internal int CountFinally() => Interlocked.Increment(ref _finallyBlocks);

        internal void Print(string text) => _outbox.Print(text);

        internal Task<string> Send(string tool, string argumentsJson, int line, bool overlap) =>
            _outbox.Call(tool, Bounded(argumentsJson, $"The arguments of {tool}"), line, overlap);

        internal string Await(Task<string> reply)
        {
            _mailbox.WaitUntil(() => reply.IsCompleted, runContinuations: false);
            return reply.GetAwaiter().GetResult();
        }

        private static Json ParseObject(string json) => json.Length == 0 ? new Json() : Json.Parse(json)!;

        /// <summary>A delegate, where one fits, spares an exception the native frames and the second throw of reflection.</summary>
        private static object? Invoke(MethodInfo entry)
        {
            if (entry.IsStatic && Delegate.CreateDelegate(typeof(Func<string[], object>), entry, false) is Func<string[], object> run)
            {
                return run(Array.Empty<string>());
            }

            var owner = entry.IsStatic ? null : Activator.CreateInstance(entry.DeclaringType!, nonPublic: true);
            return entry.Invoke(owner, entry.GetParameters().Select(_ => (object)Array.Empty<string>()).ToArray());
        }

        private void Fail(Exception exception)
        {
            Interlocked.CompareExchange(ref _thrown, exception, null);
            End(null);
        }

        private object? Start(MethodInfo entry, SnippetContext context)
        {
            if (_ended)
            {
                throw new StopException();
            }

            var value = Invoke(entry);
            while (value is Task task)
            {
                task.ContinueWith(
                    _ => _mailbox.Wake(), CancellationToken.None,
                    TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);
                _mailbox.WaitUntil(() => task.IsCompleted, runContinuations: true);
                task.GetAwaiter().GetResult();
                var result = task.GetType().GetProperty(nameof(Task<object>.Result));
                value = result?.PropertyType.Name == "VoidTaskResult" ? null : result?.GetValue(task);
            }

            _mailbox.WaitUntil(() => context.Idle, runContinuations: true);
            return value;
        }

        private string Bounded(string json, string what)
        {
            if (json.Length <= _messageBytes)
            {
                return json;
            }

            End(new Failure("limit", $"{what} went past the limit of {_messageBytes} bytes of JSON (Limits.message_bytes)."));
            throw new StopException();
        }

        /// <summary>An entry that JSON cannot hold fails the run, but does not lose the others.</summary>
        private string WriteState()
        {
            var entries = new List<string>();
            foreach (var entry in State.Fields)
            {
                try
                {
                    entries.Add(JsonWriter.Write(new Json(entry.Key)) + ":" + JsonWriter.Write(entry.Value, finite: true));
                }
                catch (UnencodableException problem)
                {
                    _thrown ??= new InvalidOperationException($"State[\"{entry.Key}\"] cannot be kept: {problem.Message}");
                }
            }

            return "{" + string.Join(",", entries) + "}";
        }

        private Outcome Conclude(Outcome outcome, CompiledSnippet snippet, Module module)
        {
            End(null);
            try
            {
                outcome.StateJson = _state.IsValueCreated ? Bounded(WriteState(), "State") : "";
            }
            catch (Exception exception)
            {
                _thrown ??= exception;
            }

            outcome.Preview = Preview;
            outcome.Notes = Notes.Values.ToArray();
            outcome.Failure = _thrown is null ? _reason : ExceptionReport.Describe(_thrown, _reason, snippet, module);
            return outcome;
        }
    }
}
