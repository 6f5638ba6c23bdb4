#nullable enable
using System;
using System.Threading;
using Hybrid;
using Hybrid.Attach;

namespace Sample
{
    /// <summary>The tools of test_every_editor.py, which protocol_tools.gd has for Godot.</summary>
    internal static class ProtocolTools
    {
        [Tool("Works until it is stopped.", Effect = Effect.Undoable)]
        public static void Toil()
        {
            for (var until = DateTime.UtcNow.AddSeconds(60); DateTime.UtcNow < until; Thread.Sleep(5))
            {
                ToolCall.ThrowIfStopped();
                ToolCall.Progress("Still at it");
            }
        }

        [Tool("Fails.")]
        public static void GiveUp(bool halfway) => throw new ToolException("I give up.") { PartlyDone = halfway };

        [Tool("Fails in a way that its writer did not foresee.")]
        public static void Crash() => throw new InvalidOperationException("Oops.");
    }
}
