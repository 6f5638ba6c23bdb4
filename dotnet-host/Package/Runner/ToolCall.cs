#nullable enable

namespace Hybrid.Attach
{
    /// <summary>For a tool that takes long, on the main thread. Outside a call from Hybrid, these do nothing.</summary>
    public static class ToolCall
    {
        /// <summary>Whether the script has been stopped, so that nobody wants the tool's result any more.</summary>
        public static bool Stopped => Current?.Stopped ?? false;

        internal static CallRequest? Current { get; set; }

        /// <summary>Tells Hybrid how far the tool has come, which also restarts the call's time limit. A loop may call it freely.</summary>
        public static void Progress(string message) => Current?.Progress(message);

        /// <summary>Ends the tool if it is <see cref="Stopped"/>. It then counts as partly done, unless it only reads.</summary>
        public static void ThrowIfStopped()
        {
            if (Stopped)
            {
                throw new ToolException("The call was stopped before it had finished.") { PartlyDone = true };
            }
        }
    }
}
