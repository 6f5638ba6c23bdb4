#nullable enable
using System;
using System.Diagnostics;
using System.Threading;

namespace Hybrid.Attach
{
    /// <summary>What the main thread and the clients' threads share.</summary>
    internal sealed class RunnerState
    {
        private const long Busy = long.MaxValue;

        private long _lastPump = Stopwatch.GetTimestamp();

        public RunnerState(RunnerOptions options) => (Options, Tools, Lock) = (options, new ToolTable(options), new EditorLock(options));

        public RunnerOptions Options { get; }

        public ToolTable Tools { get; }

        public EditorLock Lock { get; }

        public RequestQueue Queue { get; } = new RequestQueue();

        public bool Pumping
        {
            get => Interlocked.Read(ref _lastPump) == Busy;
            set => Interlocked.Exchange(ref _lastPump, value ? Busy : Stopwatch.GetTimestamp());
        }

        /// <summary>For how long the main thread has stayed away.</summary>
        public TimeSpan Idle => Interlocked.Read(ref _lastPump) is var last && last != Busy ? Since(last) : TimeSpan.Zero;

        /// <summary>For threads other than the main one, which cannot wake itself.</summary>
        public void WakeForWork()
        {
            try
            {
                if (!Pumping && Queue.Has(_ => true))
                {
                    Options.Wake?.Invoke();
                }
            }
            catch (Exception exception)
            {
                Options.Log($"Hybrid could not wake the editor: {exception}");
            }
        }

        public static TimeSpan Since(long timestamp) => TimeSpan.FromSeconds((Stopwatch.GetTimestamp() - timestamp) / (double)Stopwatch.Frequency);
    }
}
