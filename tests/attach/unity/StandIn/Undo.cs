// A model of Unity's undo, with the pitfalls that its manual and its users describe.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public static class Undo
    {
        private const BindingFlags Own = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.DeclaredOnly;

        private static readonly List<(int Group, string Name, Action Revert)> s_entries = new List<(int, string, Action)>();
        private static int s_group;

        internal static IEnumerable<string> Steps => s_entries.GroupBy(entry => entry.Group, (_, entries) => entries.Last().Name);

        public delegate void UndoRedoCallback();

        public static UndoRedoCallback undoRedoPerformed { get; set; }

        public static int GetCurrentGroup() => s_group;
        public static string GetCurrentGroupName() => s_entries.LastOrDefault(entry => entry.Group == s_group).Name ?? "";
        public static void IncrementCurrentGroup() => s_group++;
        public static void FlushUndoRecordObjects() { }
        public static void ClearAll() => s_entries.Clear();

        public static void PerformUndo()
        {
            RevertAllDownToGroup(s_entries.LastOrDefault().Group);
            undoRedoPerformed?.Invoke();
        }

        /// <summary>Naming adds an entry, even to an empty group.</summary>
        public static void SetCurrentGroupName(string name) => s_entries.Add((s_group, name, () => { }));

        public static void CollapseUndoOperations(int groupIndex)
        {
            for (var place = 0; place < s_entries.Count; place++)
            {
                s_entries[place] = (Math.Min(s_entries[place].Group, groupIndex), s_entries[place].Name, s_entries[place].Revert);
            }
        }

        public static void RevertAllDownToGroup(int group)
        {
            while (s_entries.Count > 0 && s_entries.Last().Group >= group)
            {
                s_entries.Last().Revert();
                s_entries.RemoveAt(s_entries.Count - 1);
            }
        }

        public static void RecordObject(Object objectToUndo, string name) => RegisterCompleteObjectUndo(objectToUndo, name);
        public static void RecordObjects(Object[] objectsToUndo, string name) => Array.ForEach(objectsToUndo, each => RecordObject(each, name));

        public static void RegisterCompleteObjectUndo(Object objectToUndo, string name)
        {
            var saved = Fields(objectToUndo).Select(field => (field, Copy(field.GetValue(objectToUndo)))).ToList();
            Add(name, () => saved.ForEach(each => each.field.SetValue(objectToUndo, each.Item2)));
        }

        public static void RegisterCreatedObjectUndo(Object objectToUndo, string name) =>
            Add(name, objectToUndo is Transform ? throw new ArgumentException("A Transform cannot be registered.") : () => Object.DestroyImmediate(objectToUndo, true));

        public static T AddComponent<T>(GameObject gameObject) where T : Component => (T)AddComponent(gameObject, typeof(T));

        public static Component AddComponent(GameObject gameObject, Type type)
        {
            var made = gameObject.AddComponent(type);
            RegisterCreatedObjectUndo(made, "Add Component");
            return made;
        }

        public static void DestroyObjectImmediate(Object objectToUndo)
        {
            var all = objectToUndo.Hierarchy();
            Object.DestroyImmediate(objectToUndo, true);
            Add("Destroy Object", () => all.ForEach(each => each.Destroyed = false));
        }

        public static void SetTransformParent(Transform transform, Transform newParent, bool worldPositionStays, string name)
        {
            var old = transform.parent;
            transform.parent = newParent;
            Add(name, () => transform.parent = old);
        }

        public static void SetSiblingIndex(Transform transform, int siblingIndex, string name)
        {
            RegisterChildrenOrderUndo(transform, name);
            transform.SetAsFirstSibling();
        }

        public static void RegisterChildrenOrderUndo(Object objectToUndo, string name)
        {
            var old = Transform.Order.ToList();
            Add(name, () =>
            {
                Transform.Order.RemoveAll(old.Contains);
                Transform.Order.InsertRange(0, old);
            });
        }

        /// <summary>What Unity would serialize.</summary>
        internal static IEnumerable<FieldInfo> Fields(object owner)
        {
            for (var type = owner.GetType(); type != null; type = type.BaseType)
            {
                foreach (var field in type.GetFields(Own).Where(field => field.Name is not ("Destroyed" or "AssetPath" or "_parts")))
                {
                    yield return field;
                }
            }
        }

        private static object Copy(object value)
        {
            if (value is null or Object or string or ValueType)
            {
                return value;
            }

            if (value is IList items)
            {
                var copies = (IList)Activator.CreateInstance(value.GetType(), items.Count);
                for (var place = 0; place < items.Count; place++)
                {
                    _ = value is Array ? copies[place] = Copy(items[place]) : copies.Add(Copy(items[place]));
                }

                return copies;
            }

            var copy = Activator.CreateInstance(value.GetType());
            Fields(value).ToList().ForEach(field => field.SetValue(copy, Copy(field.GetValue(value))));
            return copy;
        }

        private static void Add(string name, Action revert)
        {
            UnityEngine.SceneManagement.Scene.Dirty = true;
            s_entries.Add((s_group, name, revert));
        }
    }
}
