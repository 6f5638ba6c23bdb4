#nullable enable
using System;

namespace Hybrid.Attach
{
    /// <summary>One client's hold on the editor, from its script's first request to its commit or rollback.</summary>
    internal sealed class EditorLock
    {
        private readonly RunnerOptions _options;
        private volatile Client? _holder;
        private ITransaction? _open;

        public EditorLock(RunnerOptions options) => (_options, Changes) = (options, new ChangeTracker(options.Recorder));

        public Client? Holder => _holder;

        /// <summary>What has been recorded for the holder's script.</summary>
        public ChangeTracker Changes { get; private set; }

        public void Take(Client client, bool changes)
        {
            _holder = client;
            if (changes && _open is null)
            {
                _options.Transaction?.Begin();
                _open = _options.Transaction;
            }
        }

        public void Commit()
        {
            _open?.Commit();
            Release();
        }

        public void Rollback()
        {
            var open = _open;
            Release();
            open?.Rollback();
        }

        /// <summary>Rolls back for a client that cannot ask. Returns whether that worked.</summary>
        public bool Abandon()
        {
            try
            {
                Rollback();
                return true;
            }
            catch (Exception exception)
            {
                _options.Log($"Hybrid could not roll back an unfinished script: {exception}");
                return false;
            }
        }

        private void Release() => (_holder, _open, Changes) = (null, null, new ChangeTracker(_options.Recorder));
    }
}
