#nullable enable
using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Linq;
using Hybrid.Attach;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Hybrid.ForUnity
{
    /// <summary>A few tools to start from. They know objects by path, which outlasts a reload.</summary>
    internal static class SampleTools
    {
        private const string Place = "World space, in metres.";

        [Tool("Find objects of the active scene.", Effect = Effect.Read, Group = "objects")]
        public static List<SceneItem> FindObjects([Description("A part of the name.")] string name = "", int limit = 100) => Everything()
            .Where(each => each.name.IndexOf(name, StringComparison.OrdinalIgnoreCase) >= 0)
            .Take(limit).Select(each => new SceneItem(each)).ToList();

        [Tool("Add a primitive shape.", Effect = Effect.Undoable, Group = "objects")]
        public static SceneItem PlacePrimitive(PrimitiveType shape, [Description(Place)] Vector3 position, string? name = null) =>
            Add(name ?? shape.ToString(), position, () => GameObject.CreatePrimitive(shape));

        [Tool("Add an instance of a prefab.", Effect = Effect.Undoable, Group = "objects")]
        public static SceneItem PlacePrefab([Description("Such as Assets/Tree.prefab.")] string asset, [Description(Place)] Vector3 position)
        {
            var prefab = AssetDatabase.LoadAssetAtPath<GameObject>(asset);
            return prefab != null
                ? Add(prefab.name, position, () => (GameObject)PrefabUtility.InstantiatePrefab(prefab))
                : throw new ToolException($"There is no prefab at '{asset}'.");
        }

        [Tool("Move an object.", Effect = Effect.Undoable, Group = "objects")]
        public static void MoveObject(string path, [Description(Place)] Vector3 position)
        {
            var target = Get(path);
            UndoGroup.Shared.BeforeChange(target);
            target.position = position;
            UndoGroup.Shared.AfterChange(target);
        }

        [Tool("Delete an object and its children.", Effect = Effect.Undoable, Group = "objects")]
        public static void DeleteObject(string path) => Undo.DestroyObjectImmediate(Get(path).gameObject);

        private static SceneItem Add(string name, Vector3 position, Func<GameObject> create)
        {
            // Asked first, or the new object would count as a namesake of itself.
            var unique = GameObjectUtility.GetUniqueNameForSibling(null, name);
            var made = create();
            (made.name, made.transform.position) = (unique, position);
            UndoGroup.Shared.AfterChange(made.transform);
            UndoGroup.Shared.Created(made);
            return new SceneItem(made.transform);
        }

        private static IEnumerable<Transform> Everything() =>
            SceneManager.GetActiveScene().GetRootGameObjects().SelectMany(root => root.GetComponentsInChildren<Transform>(true));

        private static Transform Get(string path)
        {
            var found = Everything().Where(each => SceneItem.PathOf(each) == path).ToList();
            return found.Count == 1 ? found[0] : throw new ToolException($"{found.Count} objects have the path '{path}'.");
        }
    }
}
