#nullable enable
using System;
using System.Collections.Generic;

namespace Sample.Engine
{
    /// <summary>The undo stack. As in Unity, it knows only of what was recorded beforehand.</summary>
    public static class Undo
    {
        private static readonly Stack<Stack<Action>> s_steps = new Stack<Stack<Action>>();
        private static Stack<Action> s_current = new Stack<Action>();

        internal static int StepCount => s_steps.Count;

        /// <summary>How many changes have been recorded or reverted.</summary>
        internal static long Edits { get; private set; }

        /// <summary>Call this before changing an object.</summary>
        public static void Record(SceneObject target) => Remember(target.Snapshot());

        internal static void Remember(Action revert)
        {
            MainThread.Only(s_current).Push(revert);
            Edits++;
        }

        /// <summary>Makes one step of all that was recorded since the last.</summary>
        internal static void EndStep()
        {
            if (MainThread.Only(s_current).Count > 0)
            {
                s_steps.Push(s_current);
                s_current = new Stack<Action>();
            }
        }

        /// <summary>Reverts what is not part of a step yet.</summary>
        internal static void Revert()
        {
            while (MainThread.Only(s_current).Count > 0)
            {
                s_current.Pop()();
                Edits++;
            }
        }

        internal static void UndoLastStep()
        {
            EndStep();
            s_current = s_steps.Count > 0 ? s_steps.Pop() : s_current;
            Revert();
        }
    }
}
