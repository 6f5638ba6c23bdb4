#nullable enable
using System;
using System.Collections.Generic;
using Hybrid.Attach;

namespace Sample
{
    internal sealed class CountingRecorder : IChangeRecorder
    {
        private static readonly List<string> s_heard = new List<string>();

        private readonly UndoStep _step = new UndoStep();

        public Type ObjectType => _step.ObjectType;

        [Tool("What the recorder was told since this was last asked.", Effect = Effect.Read)]
        public static string[] Heard()
        {
            var heard = s_heard.ToArray();
            s_heard.Clear();
            return heard;
        }

        public void BeforeChange(object target)
        {
            s_heard.Add($"before {target}");
            _step.BeforeChange(target);
        }

        public void AfterChange(object target) => s_heard.Add($"after {target}");

        public void Created(object made)
        {
            s_heard.Add("created");
            _step.Created(made);
        }
    }
}
