#nullable enable
using System;
using System.Linq;
using System.Reflection;

namespace Hybrid.Runtime
{
    /// <summary>Describes an exception in the snippet's terms: its own lines, and no frame of ours.</summary>
    internal static class ExceptionReport
    {
        private const int MessageChars = 2000;

        /// <param name="thrown">What ended the snippet.</param>
        /// <param name="reason">Why the run had been ended before that, if it had.</param>
        /// <param name="snippet">Has the table of lines.</param>
        /// <param name="module">The snippet as loaded.</param>
        public static Failure Describe(Exception thrown, Failure? reason, CompiledSnippet snippet, Module module)
        {
            var trace = snippet.Trace(thrown, module);
            while (thrown is AggregateException or TargetInvocationException or TypeInitializationException
                && thrown.InnerException != null)
            {
                thrown = thrown.InnerException!;
                trace = trace.Concat(snippet.Trace(thrown, module)).Distinct().ToArray();
            }

            var line = trace.LastOrDefault();
            return thrown switch
            {
                _ when reason != null => new Failure(reason.Kind, reason.Message, line, "", trace),
                ToolException tool => new Failure(tool.Kind, tool.Message, tool.Line > 0 ? tool.Line : line, tool.Tool, trace),
                OutOfMemoryException => new Failure("limit", Failure.OutOfMemory.Message, line, "", trace),
                UnencodableException => new Failure("runtime", thrown.Message, line, "", trace),
                _ => new Failure("runtime", $"{thrown.GetType().Name}: {MessageOf(thrown)}", line, "", trace),
            };
        }

        /// <summary>A snippet's own override of Message is not run, since no limit watches over it any more.</summary>
        private static string MessageOf(Exception thrown)
        {
            var getter = thrown.GetType().GetMethod("get_Message", Type.EmptyTypes)!;
            var message = DataMembers.IsFromSnippet(getter.DeclaringType!) ? "(its message is computed)" : thrown.Message;
            return message.Length <= MessageChars ? message : message.Substring(0, MessageChars) + "...";
        }
    }
}
