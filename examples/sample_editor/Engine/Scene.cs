#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Sample.Engine
{
    /// <summary>The open scene. <see cref="Create"/> and <see cref="Destroy"/> record themselves for undo.</summary>
    public static class Scene
    {
        private static readonly SortedDictionary<int, SceneObject> s_objects = new SortedDictionary<int, SceneObject>();
        private static int s_lastNumber;

        public static IReadOnlyList<SceneObject> Objects => MainThread.Only(s_objects).Values.ToList();

        internal static int NextNumber => MainThread.Only(s_lastNumber) + 1;

        /// <summary>The object with this id, or else the first with this name.</summary>
        public static SceneObject? Find(string idOrName) =>
            int.TryParse(idOrName.TrimStart('o'), out var number) && MainThread.Only(s_objects).TryGetValue(number, out var found) && found.Id == idOrName
                ? found
                : Objects.FirstOrDefault(each => each.Name == idOrName);

        public static SceneObject Create(string prefab)
        {
            var made = new SceneObject(prefab);
            Undo.Remember(() => s_objects.Remove(made.Number));
            return made;
        }

        public static void Destroy(SceneObject target)
        {
            if (MainThread.Only(s_objects).Remove(target.Number))
            {
                Undo.Remember(() => s_objects.Add(target.Number, target));
            }
        }

        /// <summary>Like Unity's, this cannot be undone.</summary>
        public static void DestroyImmediate(SceneObject target) => MainThread.Only(s_objects).Remove(target.Number);

        internal static void Add(SceneObject made)
        {
            s_lastNumber = System.Math.Max(s_lastNumber, made.Number);
            s_objects[made.Number] = made;
        }
    }
}
