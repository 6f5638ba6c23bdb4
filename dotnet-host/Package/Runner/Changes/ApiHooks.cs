#nullable enable
using System;
using System.Collections;
using Hybrid.Attach;

namespace Hybrid.Runtime
{
    /// <summary>What the compiler makes a snippet call around its changes to the application. Snippets cannot name it.</summary>
    public static class ApiHooks
    {
        private static SnippetRequest Snippet => (SnippetRequest)Guard.Run.Link;

        public static void Changing(object? target)
        {
            if (Snippet.Changes.Records(target))
            {
                Snippet.CheckEditorTakes("");
                Snippet.Changes.Changing(target);
            }
        }

        /// <summary>The object exists by now, so it is recorded even if it is refused, for the rollback to remove it.</summary>
        public static void Created(object? made)
        {
            Snippet.Changes.Created(made);
            Snippet.CheckEditorTakes("");
        }

        public static object? Undoable(string name, object? target, string[] parameters, object?[] arguments, Type[] types, Func<object?> proceed)
        {
            var call = Start(name, target, parameters, arguments, types, proceed);
            foreach (var argument in arguments)
            {
                foreach (var item in argument as ICollection ?? new[] { argument })
                {
                    call.Changing(item);
                }
            }

            return call.Proceed();
        }

        public static object? Irreversible(string name, object? target, string[] parameters, object?[] arguments, Type[] types, Func<object?> proceed) =>
            Start(name, target, parameters, arguments, types, proceed).ProceedIrreversibly();

        public static object? Intercepted(string name, object? target, string[] parameters, object?[] arguments, Type[] types, Func<object?> proceed)
        {
            var (call, interceptors) = (Start(name, target, parameters, arguments, types, proceed), Snippet.Client.State.Options.Interceptors);
            Snippet.Changes.Settle();
            return (interceptors.TryGetValue(name, out var ofMember) ? ofMember : interceptors[name.Substring(0, name.LastIndexOf('.'))])(call);
        }

        private static ApiCall Start(string name, object? target, string[] parameters, object?[] arguments, Type[] types, Func<object?> proceed)
        {
            Snippet.CheckEditorTakes(name);
            return new ApiCall(Snippet, name, target, parameters, arguments, types, proceed);
        }
    }
}
