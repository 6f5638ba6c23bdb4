#nullable enable
using System;
using System.IO;
using System.Reflection;
using Hybrid.Attach;

namespace Sample
{
    /// <summary>Files in the project choose the variations that tests need.</summary>
    internal static partial class Program
    {
        public static string ProjectDir { get; private set; } = "";

        public static bool Has(string file) => File.Exists(Path.Combine(ProjectDir, file));

        static partial void Configure(RunnerOptions options)
        {
            ProjectDir = options.ProjectDir;
            options.Allow.Add("!Sample.Engine.Scene.Destroy");
            options.Transaction = Has("no-undo") ? null : new FaultyUndo();
            options.Recorder = Has("no-undo") || Has("no-recorder") ? null : new CountingRecorder();
            if (Has("Plugin.dll"))
            {
                var file = Path.Combine(ProjectDir, "Plugin.dll");
                var plugin = Assembly.Load(File.ReadAllBytes(file));
                options.Allow.Add("[Plugin]");
                options.LocateAssembly = each => Has("lost-all") ? null : each == plugin && !Has("lost-plugin") ? file : each.Location;
            }

            if (Has("lingering"))
            {
                options.Linger = TimeSpan.FromSeconds(20);
            }

            if (Has("impatient"))
            {
                options.LongestSilence = TimeSpan.FromSeconds(2.5);
            }
        }
    }
}
