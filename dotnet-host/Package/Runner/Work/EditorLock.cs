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
        private object? _lastEdit;

        public EditorLock(RunnerOptions options) => (_options, Changes) = (options, new ChangeTracker(options.Recorder));

        public Client? Holder => _holder;

        /// <summary>What has been recorded for the holder's script.</summary>
        public ChangeTracker Changes { get; private set; }

        /// <summary>Whether the user has edited since the script's first change.</summary>
        public bool UserEdited { get; private set; }

        /// <summary>The editor is about to get the main thread back.</summary>
        public void BeforeFrame() => _lastEdit = _open is null ? null : _options.LastEdit?.Invoke();

        public void AfterFrame() => UserEdited |= _open != null && !Equals(_lastEdit, _options.LastEdit?.Invoke());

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
            var (open, userEdited) = (_open, UserEdited);
            Release();
            if (userEdited)
            {
                open?.Commit();
                throw new ToolException(
                    "the user edited while the script was running, and an undo would take that back too. So nothing was undone. "
                    + "Look at the scene before going on.");
            }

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

        private void Release() => (_holder, _open, UserEdited, Changes) = (null, null, false, new ChangeTracker(_options.Recorder));
    }
}
