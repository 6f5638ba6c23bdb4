#nullable enable
using System.IO;

namespace Sample.Engine
{
    /// <summary>Text files in the project's Assets folder. Undo knows nothing of them.</summary>
    public static class Assets
    {
        internal static string Folder { get; set; } = "";

        public static bool Has(string name) => File.Exists(PathOf(name));

        public static void Write(string name, string text)
        {
            Directory.CreateDirectory(Folder);
            File.WriteAllText(PathOf(name), text);
        }

        private static string PathOf(string name) => Path.Combine(Folder, Path.GetFileName(name));
    }
}
