#nullable enable
using System;
using System.Globalization;
using System.Threading;
using Hybrid.Attach;
using Sample.Engine;

namespace Sample
{
    /// <summary>Start it with start.py. All that Hybrid needs of an application is in this file, <see cref="Setup"/> and <see cref="UndoStep"/>.</summary>
    internal static partial class Program
    {
        private static int Main(string[] arguments)
        {
            var (projectDir, framesPerSecond) = (arguments[0], double.Parse(arguments[1], CultureInfo.InvariantCulture));
            MainThread.Claim();
            try
            {
                SceneFile.Open(projectDir);
            }
            catch (Exception problem)
            {
                Console.Error.WriteLine($"Cannot open scene.json in {projectDir}: {problem.Message}");
                return 2;
            }

            var user = new Commands();
            var options = Setup.Options(projectDir, user);
            Configure(options);
            user.SelfTest = () => Setup.SelfTest(options).Report;

            while (!user.Quit)
            {
                using (var runner = Runner.Start(options))
                {
                    Console.WriteLine($"Ready. Commands: {Commands.Names}");
                    while (user.NextFrame())
                    {
                        runner.Pump();
                        Thread.Sleep(TimeSpan.FromSeconds(1 / framesPerSecond));
                    }
                }

                Thread.Sleep(user.ReloadTime);
            }

            return 0;
        }

        /// <summary>A project's own scripts may implement this.</summary>
        static partial void Configure(RunnerOptions options);
    }
}
