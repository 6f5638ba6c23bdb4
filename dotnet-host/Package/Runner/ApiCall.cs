#nullable enable
using System;
using System.Collections.Generic;

namespace Hybrid.Attach
{
    /// <summary>A snippet's call of a method, or its write to a property, before it is made. See <see cref="RunnerOptions.Interceptors"/>.</summary>
    public sealed class ApiCall
    {
        private readonly SnippetRequest _snippet;
        private readonly string[] _parameters;
        private readonly Func<object?> _proceed;

        internal ApiCall(SnippetRequest snippet, string name, object? target, string[] parameters, object?[] arguments, Type[] types, Func<object?> proceed) =>
            (_snippet, Name, Target, _parameters, Arguments, TypeArguments, _proceed) = (snippet, name, target, parameters, arguments, types, proceed);

        /// <summary>Such as "Space.Type.Member".</summary>
        public string Name { get; }

        /// <summary>The object whose member it is, or null for a static one.</summary>
        public object? Target { get; }

        /// <summary>In the order of the parameters, with defaults filled in. A write has the new value.</summary>
        public IReadOnlyList<object?> Arguments { get; }

        public IReadOnlyList<Type> TypeArguments { get; }

        /// <summary>Makes the call as the snippet wrote it, and returns its result.</summary>
        public object? Proceed() => _proceed();

        /// <summary>
        /// Makes the call if Hybrid's gate lets an irreversible one through, and has it listed as such.
        /// Throws <see cref="ToolException"/> in a dry run, or if the owner says no.
        /// </summary>
        public object? ProceedIrreversibly()
        {
            var shown = new Dictionary<string, object?>();
            if (Target != null)
            {
                shown["this"] = Target;
            }

            for (var place = 0; place < _parameters.Length; place++)
            {
                shown[_parameters[place]] = Arguments[place];
            }

            return _snippet.CallIrreversibly(Name, shown, _proceed);
        }

        /// <summary>Has an object recorded, unless this script has done so already.</summary>
        public void Changing(object? target) => _snippet.Changes.Changing(target);

        /// <summary>Has a new object recorded, unless this script has done so already. Returns it.</summary>
        public object? Created(object? made)
        {
            _snippet.Changes.Created(made);
            return made;
        }
    }
}
