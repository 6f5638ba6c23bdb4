#nullable enable
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;
using Hybrid.Attach;
using UnityEditor;
using UnityEngine;

namespace Hybrid.ForUnity
{
    /// <summary>Starts the runner after each reload, pumps it, and stops it before the next.</summary>
    [InitializeOnLoad]
    public static class HybridEditor
    {
        private const int WakeMilliseconds = 200;

        private static readonly Timer? s_alarm;
        private static Runner? s_runner;

        static HybridEditor()
        {
            // Import workers load editor scripts too, and would take the project's endpoint over.
            if (!AssetDatabase.IsAssetImportWorkerProcess())
            {
                EditorApplication.update += Start;
                EditorApplication.quitting += Stop;
                AssemblyReloadEvents.beforeAssemblyReload += Stop;

                // An editor that has reloaded without focus may not get to its next frame by itself.
                s_alarm = new Timer(_ => Options.Wake?.Invoke(), null, WakeMilliseconds, WakeMilliseconds);
            }
        }

        /// <summary>Change these in a method of your own with [InitializeOnLoadMethod]. The runner starts in the frame after.</summary>
        public static RunnerOptions Options { get; } = NewOptions();

        private static RunnerOptions NewOptions()
        {
            var options = new RunnerOptions("Unity", Path.GetDirectoryName(Application.dataPath)!)
            {
                Namespaces = { "UnityEngine", "UnityEngine.SceneManagement", "UnityEditor" },
                Transaction = UndoGroup.Shared,
                Recorder = UndoGroup.Shared,
                LastEdit = UndoGroup.Shared.LastEdit,
                RefuseChange = RefuseChange,
                Describe = UnityValues.Describe,
                Wake = FindSignalTick(),
                Log = message => Debug.LogWarning(message),
                Instructions = "The project's own components work too. Changes to objects are recorded for undo, so no Undo calls are needed. "
                    + "Writing assets or settings and opening scenes cannot be rolled back: do that last. "
                    + "Print with Console.WriteLine, not Debug.Log.",
            };
#if UNITY_6000_5_OR_NEWER
            options.ListAssemblies = UnityEngine.Assemblies.CurrentAssemblies.GetLoadedAssemblies;
            options.LoadAssembly = UnityEngine.Assemblies.CurrentAssemblies.LoadFromBytes;
            options.LocateAssembly = assembly => assembly.GetLoadedAssemblyPath();
#endif
            new UnityCalls(options, UndoGroup.Shared).Intercept();
            return options;
        }

        /// <summary>Unity's own way to ask for a frame from any thread. It is internal, so it may be gone.</summary>
        private static Action? FindSignalTick() =>
            typeof(EditorApplication).GetMethod("SignalTick", BindingFlags.Static | BindingFlags.NonPublic | BindingFlags.Public) is MethodInfo signal
                ? (Action?)Delegate.CreateDelegate(typeof(Action), signal, throwOnBindFailure: false)
                : null;

        private static string? RefuseChange(string change) => change switch
        {
            "UnityEditor.EditorApplication.isPlaying" or "UnityEditor.EditorApplication.ExitPlaymode" => null,
            _ when EditorApplication.isPlayingOrWillChangePlaymode =>
                "Unity is in play mode, and would discard changes when that ends. Reading works. "
                + "To change something, ask the user to stop, or run EditorApplication.ExitPlaymode() first.",
            _ when EditorApplication.isCompiling =>
                "Unity is compiling scripts, and its reload would cut a change short. Reading works. Try again in a few seconds.",
            _ => null,
        };

        private static void Start()
        {
            EditorApplication.update -= Start;
            s_alarm?.Dispose();
            Options.Allow.InsertRange(0, UnityRules.For(Options.Allow).ToList());
            Options.ToolClasses.AddRange(TypeCache.GetMethodsWithAttribute<ToolAttribute>().Select(method => method.DeclaringType!));
            s_runner = Runner.Start(Options);
            EditorApplication.update += s_runner.Pump;
        }

        private static void Stop()
        {
            s_alarm?.Dispose();
            s_runner?.Dispose();
        }
    }
}
