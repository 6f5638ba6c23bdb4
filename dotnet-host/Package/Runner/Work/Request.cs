#nullable enable
using System;
using System.Collections.Generic;
using System.Reflection;
using Hybrid.Runtime;

namespace Hybrid.Attach
{
    /// <summary>Work for the main thread. It is answered with a result or an error, unless it is withdrawn first.</summary>
    internal abstract class Request
    {
        protected Request(Client client, long id) => (Client, Id) = (client, id);

        public Client Client { get; }

        public long Id { get; }

        /// <summary>Whether it must be done even if its client has stopped waiting.</summary>
        public virtual bool Binding => false;

        protected RunnerState State => Client.State;

        /// <summary>Sentences for the model, which go with the result.</summary>
        protected List<string> Notes { get; } = new List<string>();

        /// <summary>Throws nothing into the editor's main loop.</summary>
        public void Serve()
        {
            try
            {
                JsonEncoder.Describe.Value = State.Options.Describe;
                Client.Send(new Frame("result", Id, Perform()) { Header = { ["notes"] = Json.From(Notes) } });
            }
            catch (Exception exception)
            {
                Client.Send(new Frame("error", Id, Describe(exception)) { Header = { ["partly_done"] = IsPartlyDone(exception) } });
            }
        }

        /// <summary>Returns the result as JSON.</summary>
        protected abstract string Perform();

        protected virtual bool IsPartlyDone(Exception failure) => false;

        private static string Describe(Exception exception) => exception switch
        {
            TargetInvocationException { InnerException: Exception inner } => Describe(inner),
            ToolException => exception.Message,
            _ => $"{exception.GetType().Name}: {exception.Message}",
        };
    }
}
