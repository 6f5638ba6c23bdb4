#nullable enable
using System;

namespace Hybrid
{
    /// <summary>A tool call failed or was refused.</summary>
    public sealed class ToolException : Exception
    {
        public ToolException(string message)
            : this("tool", message, "", 0)
        {
        }

        internal ToolException(string kind, string message, string tool, int line)
            : base(message) => (Kind, Tool, Line) = (kind, tool, line);

        /// <summary>Why: "tool", "arguments" or "denied".</summary>
        public string Kind { get; }

        /// <summary>The tool's name, if its definition would explain the failure.</summary>
        public string Tool { get; }

        /// <summary>Set it in an editor's tool that fails after it has changed something.</summary>
        public bool PartlyDone { get; set; }

        internal int Line { get; }

        public override string ToString() => $"{nameof(ToolException)}: {Message}";
    }
}
