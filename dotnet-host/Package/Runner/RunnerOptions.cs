#nullable enable
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Hybrid.Attach
{
    /// <summary>What an editor offers to scripts. Set it up before <see cref="Runner.Start"/>.</summary>
    public sealed class RunnerOptions
    {
        /// <param name="name">What the model and error messages call the editor.</param>
        /// <param name="projectDir">The folder by which Hybrid finds it.</param>
        public RunnerOptions(string name, string projectDir) => (Name, ProjectDir) = (name, projectDir);

        public string Name { get; }

        public string ProjectDir { get; }

        /// <summary>Classes whose static methods with <see cref="ToolAttribute"/> become tools.</summary>
        public List<Type> ToolClasses { get; } = new List<Type>();

        /// <summary>Namespaces that snippets may use, and need not import.</summary>
        public List<string> Namespaces { get; } = new List<string>();

        /// <summary>
        /// More rules. "NAME" allows, "!NAME" or "!NAME REASON" refuses, and "read NAME", "undoable NAME" or "irreversible NAME"
        /// says what a call does. A name is "Space", "Space.*", "Space.Type", "Space.Type.Member", "Space.Type.Start*" or "[Assembly]".
        /// </summary>
        public List<string> Allow { get; } = new List<string>();

        /// <summary>All that snippets are compiled against. If empty, the assemblies that are loaded when Hybrid connects.</summary>
        public List<Assembly> Assemblies { get; } = new List<Assembly>();

        /// <summary>The loaded assemblies. Any thread may call it.</summary>
        public Func<IEnumerable<Assembly>> ListAssemblies { get; set; } = AppDomain.CurrentDomain.GetAssemblies;

        /// <summary>An assembly's file, which one that was loaded from memory does not know itself. Any thread may call it.</summary>
        public Func<Assembly, string?> LocateAssembly { get; set; } = assembly => assembly.Location;

        /// <summary>Loads a compiled snippet.</summary>
        public Func<byte[], Assembly> LoadAssembly { get; set; } = Assembly.Load;

        /// <summary>Without one, nothing is rolled back and every tool that changes something counts as irreversible.</summary>
        public ITransaction? Transaction { get; set; }

        /// <summary>
        /// A value that differs after each edit, undo or redo, such as their count. If it changes in a frame between two
        /// calls of a script, the user has edited, and the script is not rolled back. Without it, the rollback takes their edit too.
        /// </summary>
        public Func<object?>? LastEdit { get; set; }

        /// <summary>Without one, a snippet's direct changes are rolled back only if the snippet records them itself.</summary>
        public IChangeRecorder? Recorder { get; set; }

        /// <summary>
        /// What happens in place of a snippet's call or write, by "Space.Type.Member" or "Space.Type". The function returns the
        /// call's result. Use it for changes that take more than a record of the object, such as destroying it.
        /// </summary>
        public Dictionary<string, Func<ApiCall, object?>> Interceptors { get; } = new Dictionary<string, Func<ApiCall, object?>>();

        /// <summary>
        /// Why the editor takes no change just now, as a sentence for the model, or null if it does. It is given the name of
        /// the tool or member, or "" for a plain write.
        /// </summary>
        public Func<string, string?> RefuseChange { get; set; } = _ => null;

        /// <summary>Plain data to show in place of one of the editor's objects, or null for a value that needs none.</summary>
        public Func<object, object?>? Describe { get; set; }

        /// <summary>Makes the editor call <see cref="Runner.Pump"/> soon, if it sleeps without focus. Other threads call it while work waits.</summary>
        public Action? Wake { get; set; }

        /// <summary>A line for the model's prompt, such as how to record a change for undo.</summary>
        public string Instructions { get; set; } = "";

        /// <summary>How long <see cref="Runner.Pump"/> waits for the next call after serving one, so that calls need not take a frame each.</summary>
        public TimeSpan Linger { get; set; } = TimeSpan.FromMilliseconds(100);

        /// <summary>After this long, <see cref="Runner.Pump"/> starts nothing more and lets the editor have a frame.</summary>
        public TimeSpan LongestPump { get; set; } = TimeSpan.FromSeconds(1);

        /// <summary>A client that sends no heartbeat for this long is dropped, which stops and rolls back its script.</summary>
        public TimeSpan LongestSilence { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>How much of the main thread's stack a snippet may use.</summary>
        public int StackBytes { get; set; } = 256 * 1024;

        /// <summary>Told of tools that had to be left out, and of failures that no client is there to hear of. Any thread may call it.</summary>
        public Action<string> Log { get; set; } = Console.Error.WriteLine;
    }
}
