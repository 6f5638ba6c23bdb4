#nullable enable
using Hybrid.Runtime;

namespace Hybrid.Scripting
{
    /// <summary>The names that every snippet can use bare.</summary>
    public static class Globals
    {
        /// <summary>The JSON store that C# snippets and Python scripts share.</summary>
        public static Json State => Guard.Run.State;

        /// <summary>The arguments that the script was started with, as an object. Changes to it end with the run.</summary>
        public static Json Args => Guard.Run.Args;
    }
}
