#nullable enable
using System;
using System.IO;
using System.Threading;

namespace Hybrid.Attach
{
    /// <summary><c>.hybrid/editor.json</c> in the project: the port and the secret, for the user's eyes only.</summary>
    internal sealed class EndpointFile
    {
        private const int MostAttempts = 50;

        private readonly string _path;
        private readonly string _text;

        public EndpointFile(string projectDir, int port, string secret)
        {
            if (!Directory.Exists(projectDir))
            {
                throw new DirectoryNotFoundException($"The project folder {projectDir} does not exist.");
            }

            _path = Path.GetFullPath(PathIn(projectDir));
            var folder = Directory.CreateDirectory(Path.GetDirectoryName(_path)!).FullName;
            Privacy.KeepToOwner(folder);
            File.WriteAllText(Path.Combine(folder, ".gitignore"), "*\n");
            _text = new Json { ["protocol"] = Handshake.Protocol, ["port"] = port, ["secret"] = secret }.ToJsonString();

            // A new file, which nobody can have opened before the folder was private, and nobody sees half written.
            var draft = Path.Combine(folder, Path.GetRandomFileName());
            File.WriteAllText(draft, _text);
            Privacy.KeepToOwner(draft);
            Replace(draft);
        }

        public static string PathIn(string projectDir) => Path.Combine(projectDir, ".hybrid", "editor.json");

        /// <summary>Leaves the file alone if another editor has taken it over.</summary>
        public void Remove()
        {
            try
            {
                if (File.ReadAllText(_path) == _text)
                {
                    File.Delete(_path);
                }
            }
            catch (Exception exception) when (exception is IOException or UnauthorizedAccessException)
            {
                // A file that stays does no harm: its secret opens nothing any more.
            }
        }

        /// <summary>Windows refuses this while a client, which waits for the editor to return, has the old file open.</summary>
        private void Replace(string draft)
        {
            for (var attempt = 1; ; attempt++)
            {
                try
                {
                    File.Delete(_path);
                    File.Move(draft, _path);
                    return;
                }
                catch (Exception exception) when (exception is IOException or UnauthorizedAccessException && attempt < MostAttempts)
                {
                    Thread.Sleep(20);
                }
            }
        }
    }
}
