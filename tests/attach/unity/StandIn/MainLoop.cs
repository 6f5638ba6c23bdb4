using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    /// <summary>Loads the project's scripts as Unity does. It never has the focus, so it gets a frame only when it is woken.</summary>
    internal static class MainLoop
    {
        public static readonly string[] Scripts = { "Hybrid", "Assembly-CSharp", "Assembly-CSharp-Editor" };

        private static readonly BlockingCollection<string> s_typed = new BlockingCollection<string>();

        public static IEnumerable<Type> Types => Scripts.SelectMany(name => Assembly.Load(name).GetTypes());

        public static void Wake() => s_typed.Add(null);

        private static void Main(string[] arguments)
        {
            Application.dataPath = Path.Combine(arguments[0], "Assets");
            Unsupported.GetRenderSettings();
            new Thread(ReadLines) { IsBackground = true }.Start();
            Types.Where(type => type.IsDefined(typeof(InitializeOnLoadAttribute))).ToList().ForEach(type => RuntimeHelpers.RunClassConstructor(type.TypeHandle));
            TypeCache.GetMethodsWithAttribute<InitializeOnLoadMethodAttribute>().ToList().ForEach(method => method.Invoke(null, null));
            Console.WriteLine("Ready");
            foreach (var command in s_typed.GetConsumingEnumerable())
            {
                if (command is null)
                {
                    EditorApplication.update();
                }
                else
                {
                    Obey(command);
                    var objects = Object.All.Where(each => each != null && IsInUse(each)).Select(Show);
                    Console.WriteLine($"{{\"objects\": {List(objects)}, \"undo_steps\": {List(Undo.Steps)}}}");
                }
            }

            AssemblyReloadEvents.Announce();
        }

        private static void ReadLines()
        {
            while (Console.ReadLine() is string line)
            {
                s_typed.Add(line);
            }

            s_typed.CompleteAdding();
        }

        private static void Obey(string command)
        {
            if (command is "play" or "compile" or "edit")
            {
                (EditorApplication.isPlaying, EditorApplication.isCompiling) = (command == "play", command == "compile");
            }
            else if (command == "undo")
            {
                Undo.PerformUndo();
            }

            TypeCache.GetMethodsWithAttribute<MenuItem>().FirstOrDefault(method => method.GetCustomAttribute<MenuItem>().menuItem == command)?.Invoke(null, null);
        }

        /// <summary>Any other object is shown where it is referred to.</summary>
        private static bool IsInUse(Object live) => live is GameObject or Component or RenderSettings || live.AssetPath != null;

        private static string List(IEnumerable<string> texts) => $"[{string.Join(", ", texts.Select(text => $"\"{text}\""))}]";

        private static string Show(Object live) =>
            $"{live.AssetPath} {live} {Members(live)} {(live is Transform place ? string.Join(",", place.Cast<Transform>()) : "")}".Trim();

        private static string Members(object owner) => string.Join(" ", Undo.Fields(owner).Select(field => $"{field.Name}={Value(field.GetValue(owner))}"));

        private static string Value(object value) => value switch
        {
            null or string or IConvertible or Vector3 or GameObject or Component => $"{value}",
            IList items => $"[{string.Join(",", items.Cast<object>().Select(Value))}]",
            _ => $"({Members(value)})",
        };
    }
}
