#nullable enable
using System;
using System.Diagnostics;
using System.Threading;

namespace Hybrid.Attach
{
    /// <summary>
    /// Lets Hybrid call an editor's tools and run compiled snippets in it. Use it from the main thread only:
    /// start it, pump it once a frame, and dispose of it before a reload or the exit.
    /// </summary>
    public sealed class Runner : IDisposable
    {
        private readonly RunnerState _state;
        private readonly Listener _listener;
        private bool _closing;
        private bool _closed;

        private Runner(RunnerOptions options)
        {
            _state = new RunnerState(options);
            _listener = new Listener(_state);
        }

        /// <exception cref="System.IO.IOException">The project's folder is missing, or cannot keep a secret.</exception>
        public static Runner Start(RunnerOptions options) => new Runner(options);

        /// <summary>Does the work that is waiting. With none, it returns at once.</summary>
        public void Pump()
        {
            // A tool that shows a dialog may run the main loop again from inside itself.
            if (_closing || _state.Pumping)
            {
                return;
            }

            _state.Pumping = true;
            try
            {
                _state.Lock.AfterFrame();
                ServeWaiting();
                _state.Lock.BeforeFrame();
            }
            finally
            {
                _state.Pumping = false;
            }

            if (_closing)
            {
                Dispose();
            }
            else if (_state.Options.Wake != null && _state.Queue.Has(_ => true))
            {
                ThreadPool.QueueUserWorkItem(_ => _state.WakeForWork());
            }
        }

        /// <summary>Rolls back an unfinished script and disconnects. Called from a tool, it takes effect when that pump ends.</summary>
        public void Dispose()
        {
            _closing = true;
            if (!_closed && !_state.Pumping)
            {
                _closed = true;
                _state.Lock.AfterFrame();
                _listener.Close(rolledBack: _state.Lock.Abandon());
            }
        }

        private void ServeWaiting()
        {
            var (started, wait, overdue) = (Stopwatch.GetTimestamp(), TimeSpan.Zero, false);

            // Even when overdue, a script is ended: an edit or a reload must not come between a long snippet and its commit.
            while (!_closing && _state.Queue.Take(_state.Lock.Holder, wait, onlyAnEnd: overdue) is Request request)
            {
                request.Serve();
                (wait, overdue) = (_state.Options.Linger, RunnerState.Since(started) >= _state.Options.LongestPump);
                if (overdue && _state.Lock.Holder is null)
                {
                    return;
                }
            }
        }
    }
}
