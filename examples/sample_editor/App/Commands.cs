#nullable enable
using System;
using System.Collections.Concurrent;
using System.Globalization;
using System.Linq;
using System.Threading;
using Hybrid;
using Sample.Engine;

namespace Sample
{
    /// <summary>The user's side of the editor: one command a line on standard input, and one line of JSON in answer.</summary>
    internal sealed class Commands
    {
        public const string Names = "show, move NAME X Y Z, undo, save, selftest, pause, resume, blur, focus, play, compile, edit, reload SECONDS, quit";

        private readonly BlockingCollection<string?> _typed = new BlockingCollection<string?>();
        private long _frames;
        private bool _paused;
        private bool _unfocused;
        private bool _reloading;

        public Commands() => new Thread(ReadLines) { IsBackground = true }.Start();

        public bool Quit { get; private set; }

        public TimeSpan ReloadTime { get; private set; }

        /// <summary>What the editor is doing that rules changes out, if anything.</summary>
        public string? Activity { get; private set; }

        public Func<string> SelfTest { get; set; } = () => "";

        /// <summary>Ends a sleep that comes from having no focus. Any thread may call it.</summary>
        public void Wake() => _typed.Add(null);

        /// <summary>
        /// Obeys what was typed, and returns false for a reload or the exit. It blocks while paused, as a dialog would,
        /// and without focus until it is woken.
        /// </summary>
        public bool NextFrame()
        {
            (_frames, _reloading, ReloadTime) = (_frames + 1, false, TimeSpan.Zero);
            var woken = false;
            while (!Quit && !_reloading && _typed.TryTake(out var line, _paused || (_unfocused && !woken) ? Timeout.Infinite : 0))
            {
                woken |= line is null;
                if (line != null)
                {
                    Console.WriteLine(Answer(line.Split(new[] { ' ' }, StringSplitOptions.RemoveEmptyEntries)).ToJsonString());
                }
            }

            return !Quit && !_reloading;
        }

        private static float Number(string text) => float.Parse(text, CultureInfo.InvariantCulture);

        private void ReadLines()
        {
            while (Console.ReadLine() is string line)
            {
                _typed.Add(line);
            }
        }

        private Json Answer(string[] words)
        {
            try
            {
                Obey(words.FirstOrDefault(), words.Skip(1).ToArray());
                var answer = words[0] == "show" ? SceneFile.Contents() : words[0] == "selftest" ? new Json { ["report"] = SelfTest() } : new Json();
                (answer["frames"], answer["undo_steps"]) = (_frames, Undo.StepCount);
                return answer;
            }
            catch (Exception problem)
            {
                return new Json { ["error"] = problem.Message };
            }
        }

        private void Obey(string? command, string[] words)
        {
            switch (command)
            {
                case "show" or "selftest":
                    break;
                case "move" when words.Length >= 4:
                    var place = words.Skip(words.Length - 3).Select(Number).ToArray();
                    SceneTools.MoveObject(string.Join(" ", words.Take(words.Length - 3)), new Vector3(place[0], place[1], place[2]));
                    Undo.EndStep();
                    break;
                case "undo":
                    Undo.UndoLastStep();
                    break;
                case "save":
                    SceneFile.Save();
                    break;
                case "pause" or "resume":
                    _paused = command == "pause";
                    break;
                case "blur" or "focus":
                    _unfocused = command == "blur";
                    break;
                case "play" or "compile" or "edit":
                    Activity = command switch { "play" => "in play mode", "compile" => "compiling", _ => null };
                    break;
                case "reload" when words.Length == 1:
                    (ReloadTime, _reloading, _paused) = (TimeSpan.FromSeconds(Math.Max(Number(words[0]), 0)), true, false);
                    break;
                case "quit":
                    Quit = true;
                    break;
                default:
                    throw new FormatException($"The commands are: {Names}");
            }
        }
    }
}
