#nullable enable
using System.Globalization;
using System.IO;
using System.Linq;
using Hybrid;
using Sample.Engine;

namespace Sample
{
    /// <summary><c>scene.json</c> in the project.</summary>
    internal static class SceneFile
    {
        private const int Version = 1;

        private static string s_path = "";

        /// <summary>A new project starts with a few objects.</summary>
        public static void Open(string projectDir)
        {
            s_path = Path.Combine(projectDir, "scene.json");
            Assets.Folder = Path.Combine(projectDir, "Assets");
            if (!File.Exists(s_path))
            {
                foreach (var (number, prefab, name) in new[] { (1, "house", "House"), (2, "lamp", "Lamp A"), (3, "lamp", "Lamp B"), (4, "tree", "Oak") })
                {
                    var made = new SceneObject(number, prefab);
                    (made.Name, made.Position) = (name, new Vector3(4 * (number - 1), 0, 0));
                }

                return;
            }

            var file = Json.Parse(File.ReadAllText(s_path));
            var objects = file?["version"] == Version ? file!["objects"]! : throw new InvalidDataException($"It is not of version {Version}.");
            foreach (var saved in objects.As<ObjectInfo[]>())
            {
                var made = new SceneObject(int.Parse(saved.Id.Substring(1), CultureInfo.InvariantCulture), saved.Prefab);
                (made.Name, made.Tag, made.Position, made.Rotation, made.Scale) = (saved.Name, saved.Tag, saved.Position, saved.Rotation, saved.Scale);
            }
        }

        public static Json Contents() => new Json { ["version"] = Version, ["objects"] = Json.From(Scene.Objects.Select(each => new ObjectInfo(each))) };

        public static void Save()
        {
            var draft = s_path + ".new";
            File.WriteAllText(draft, Contents().ToJsonString());
            if (File.Exists(s_path))
            {
                File.Replace(draft, s_path, null);
            }
            else
            {
                File.Move(draft, s_path);
            }
        }
    }
}
