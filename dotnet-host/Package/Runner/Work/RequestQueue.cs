#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Hybrid.Attach
{
    /// <summary>The requests that have not started. Whoever removes one decides its fate: it runs once, or never.</summary>
    internal sealed class RequestQueue
    {
        private readonly List<Request> _waiting = new List<Request>();

        public void Add(Request request)
        {
            lock (_waiting)
            {
                _waiting.Add(request);
                Monitor.Pulse(_waiting);
            }
        }

        /// <summary>Removes the first request that matches, if there is one.</summary>
        public Request? Remove(Predicate<Request> matches)
        {
            lock (_waiting)
            {
                var request = _waiting.Find(matches);
                return request != null && _waiting.Remove(request) ? request : null;
            }
        }

        public bool Has(Predicate<Request> matches)
        {
            lock (_waiting)
            {
                return _waiting.Exists(matches);
            }
        }

        public void RemoveAll(Client client)
        {
            lock (_waiting)
            {
                _waiting.RemoveAll(request => request.Client == client);
            }
        }

        /// <summary>The next request of the client that holds the editor, or of anyone if none does.</summary>
        public Request? Take(Client? holder, TimeSpan wait, bool onlyAnEnd)
        {
            var started = Stopwatch.GetTimestamp();
            lock (_waiting)
            {
                while (true)
                {
                    if (_waiting.Count > 0 && FirstOf(holder) is Request request)
                    {
                        return (request is EndRequest || !onlyAnEnd) && _waiting.Remove(request) ? request : null;
                    }

                    var left = wait - RunnerState.Since(started);
                    if (left <= TimeSpan.Zero || !Monitor.Wait(_waiting, left))
                    {
                        return null;
                    }
                }
            }
        }

        // Kept apart from Take, so that an idle frame allocates nothing.
        private Request? FirstOf(Client? holder) => _waiting.Find(request => holder is null || request.Client == holder);
    }
}
