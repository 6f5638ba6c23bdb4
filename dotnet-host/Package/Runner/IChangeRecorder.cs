#nullable enable
using System;

namespace Hybrid.Attach
{
    /// <summary>
    /// Records for undo what a snippet changes directly, so that a rollback does not depend on the snippet doing so.
    /// It is called between <see cref="ITransaction.Begin"/> and the commit or rollback, on the snippet's thread.
    /// </summary>
    public interface IChangeRecorder
    {
        /// <summary>The base class of the objects that the other members are given.</summary>
        Type ObjectType { get; }

        /// <summary>Called before a script first writes to an object, or calls a method that may change it.</summary>
        void BeforeChange(object target);

        /// <summary>Called for a changed object when the snippet has succeeded, and before calls that may need its changes settled.</summary>
        void AfterChange(object target);

        /// <summary>Called once for each object that a script has made.</summary>
        void Created(object made);
    }
}
