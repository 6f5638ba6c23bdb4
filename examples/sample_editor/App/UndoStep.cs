#nullable enable
using System;
using Hybrid.Attach;
using Sample.Engine;

namespace Sample
{
    /// <summary>Makes each script one step of the editor's undo stack, and records into it what snippets change.</summary>
    internal sealed class UndoStep : ITransaction, IChangeRecorder
    {
        public Type ObjectType => typeof(SceneObject);

        public void Begin() => Undo.EndStep();

        public void Commit() => Undo.EndStep();

        public void Rollback() => Undo.Revert();

        public void BeforeChange(object target) => Undo.Record((SceneObject)target);

        public void AfterChange(object target)
        {
        }

        public void Created(object made) => Undo.Remember(() => Scene.DestroyImmediate((SceneObject)made));
    }
}
