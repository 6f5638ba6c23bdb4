#nullable enable

namespace Hybrid.Attach
{
    /// <summary>The commit or rollback that ends a script and frees the editor.</summary>
    internal sealed class EndRequest : Request
    {
        private readonly bool _commit;

        public EndRequest(Client client, long id, bool commit)
            : base(client, id) => _commit = commit;

        public override bool Binding => !_commit;

        protected override string Perform()
        {
            if (_commit)
            {
                if (State.Lock.UserEdited)
                {
                    Notes.Add("The user edited while the script was running, so the script may not be one undo step of its own.");
                }

                State.Lock.Commit();
            }
            else if (Client.Gone)
            {
                State.Lock.Abandon();
            }
            else
            {
                State.Lock.Rollback();
            }

            return "null";
        }
    }
}
