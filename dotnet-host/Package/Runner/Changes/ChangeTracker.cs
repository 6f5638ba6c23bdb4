#nullable enable
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Hybrid.Attach
{
    /// <summary>Tells the recorder of each object once in a script.</summary>
    internal sealed class ChangeTracker
    {
        private readonly IChangeRecorder? _recorder;
        private readonly HashSet<object> _changed = new HashSet<object>(new ByIdentity());
        private readonly HashSet<object> _unsettled = new HashSet<object>(new ByIdentity());
        private readonly HashSet<object> _created = new HashSet<object>(new ByIdentity());

        public ChangeTracker(IChangeRecorder? recorder) => _recorder = recorder;

        public bool Records(object? value) => _recorder?.ObjectType.IsInstanceOfType(value) == true;

        public void Changing(object? target)
        {
            if (!Records(target))
            {
                return;
            }

            lock (_changed)
            {
                // If the recorder throws, the change is not made, and the next attempt must ask again.
                if (!_changed.Contains(target!))
                {
                    _recorder!.BeforeChange(target!);
                    _changed.Add(target!);
                }

                _unsettled.Add(target!);
            }
        }

        public void Created(object? made)
        {
            lock (_changed)
            {
                if (Records(made) && _created.Add(made!))
                {
                    _recorder!.Created(made!);
                }
            }
        }

        /// <param name="all">
        /// Whether to repeat those that were settled before. A write is announced before its value is worked out, and
        /// that may have taken a call which settled it too soon.
        /// </param>
        public void Settle(bool all = false)
        {
            lock (_changed)
            {
                foreach (var target in all ? _changed : _unsettled)
                {
                    _recorder!.AfterChange(target);
                }

                _unsettled.Clear();
            }
        }

        /// <summary>An engine's own Equals may call a destroyed object equal to any other.</summary>
        private sealed class ByIdentity : IEqualityComparer<object>
        {
            public new bool Equals(object? x, object? y) => ReferenceEquals(x, y);

            public int GetHashCode(object obj) => RuntimeHelpers.GetHashCode(obj);
        }
    }
}
