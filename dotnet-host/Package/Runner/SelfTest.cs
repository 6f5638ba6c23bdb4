#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;

namespace Hybrid.Attach
{
    /// <summary>Tries the runner in the editor that it is part of, with no Hybrid process. Use it on the main thread.</summary>
    public sealed class SelfTest
    {
        private readonly RunnerOptions _options;
        private readonly List<string> _lines = new List<string>();

        public SelfTest(RunnerOptions options) => _options = options;

        public bool Passed { get; private set; } = true;

        /// <summary>A line for each check so far.</summary>
        public string Report => string.Join("\n", _lines.Prepend($"Hybrid self-test in {_options.Name}: {(Passed ? "passed" : "FAILED")}"));

        /// <summary>The check fails if it throws, and otherwise returns what it saw.</summary>
        public void Check(string name, Func<string> check)
        {
            try
            {
                _lines.Add($"ok      {name}: {check()}");
            }
            catch (Exception problem)
            {
                Passed = false;
                _lines.Add($"FAILED  {name}: {problem.Message}");
            }
        }

        /// <summary>Connects to the running runner as Hybrid would.</summary>
        public void CheckAttach() => Check("attach", () =>
        {
            var endpoint = Json.Parse(File.ReadAllText(EndpointFile.PathIn(_options.ProjectDir)))!;
            using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            socket.Connect(IPAddress.Loopback, (int)endpoint["port"]);
            var welcome = Handshake.Answer(new Channel(socket), (string)endpoint["secret"]!);
            var editor = Json.Parse(welcome.Body)!;
            return editor["unlocated"]!.Contains(typeof(Runner).Assembly.GetName().Name)
                ? throw new InvalidOperationException("Tools work, but C# cannot be compiled: the file of Hybrid's own assembly is unknown.")
                : $"port {endpoint["port"]}, {editor["tools"]!.Count} tools, {editor["assemblies"]!.Count} assemblies";
        });

        /// <summary>Checks that a rollback restores the scene, and that a commit is one undo step.</summary>
        /// <param name="change">Changes the scene and records that, as a script would.</param>
        /// <param name="describe">Text that differs whenever the scene does.</param>
        /// <param name="undo">What the user's Undo command does.</param>
        public void CheckUndo(Action change, Func<string> describe, Action undo)
        {
            Check("rollback", () => Restores(transaction => transaction.Rollback(), "a failed script leaves nothing behind"));
            Check("undo", () => Restores(
                transaction =>
                {
                    transaction.Commit();
                    transaction.Begin();
                    transaction.Commit();
                    undo();
                },
                "one undo takes a script back, and a script that only reads adds no step"));

            string Restores(Action<ITransaction> end, string success)
            {
                var transaction = _options.Transaction ?? throw new InvalidOperationException("The editor has no undo.");
                var before = _options.RefuseChange("") is string reason ? throw new InvalidOperationException(reason) : describe();
                transaction.Begin();
                try
                {
                    change();
                    if (describe() == before)
                    {
                        throw new InvalidOperationException("The change had no effect.");
                    }
                }
                catch
                {
                    transaction.Rollback();
                    throw;
                }

                end(transaction);
                return describe() is var after && after == before
                    ? success
                    : throw new InvalidOperationException($"The scene was\n{before}\nand is now\n{after}");
            }
        }
    }
}
