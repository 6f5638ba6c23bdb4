#nullable enable
using System;
using System.Linq;
using Hybrid.Attach;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace Hybrid.ForUnity
{
    /// <summary>Tries the package on a few objects of its own in the open scene, and prints what worked.</summary>
    internal static class SelfTestMenu
    {
        [MenuItem("Tools/Hybrid/Run Self-Test")]
        public static void Run()
        {
            var (options, root) = (HybridEditor.Options, new GameObject("Hybrid self-test"));
            var test = new SelfTest(options);
            try
            {
                foreach (var name in new[] { "Changed", "Destroyed" })
                {
                    new GameObject(name).transform.SetParent(root.transform, false);
                }

                test.CheckAttach();
                test.Check("wake", () => options.Wake != null
                    ? "Unity can be woken when it has no focus"
                    : throw new InvalidOperationException("This Unity has no SignalTick. Keep its window in focus."));
                test.CheckUndo(() => Change(UndoGroup.Shared, root.transform), () => Describe(root), Undo.PerformUndo);
            }
            finally
            {
                Object.DestroyImmediate(root);
            }

            (test.Passed ? Debug.Log : (Action<object>)Debug.LogError)($"{test.Report}\nUnity {Application.unityVersion}");
        }

        /// <summary>The second write comes after other changes, and must be covered by the one record.</summary>
        private static void Change(UndoGroup undo, Transform root)
        {
            var (changed, made) = (root.Find("Changed"), new GameObject("Made"));
            undo.Created(made);
            undo.BeforeChange(changed);
            changed.position = new Vector3(1, 2, 3);
            undo.AddComponent(changed.gameObject, typeof(Light));
            undo.Destroy(root.Find("Destroyed").gameObject);
            Undo.SetTransformParent(made.transform, changed, true, UndoGroup.Label);
            changed.name = "Renamed";
            undo.AfterChange(changed);
        }

        private static string Describe(GameObject root) => $"{SceneManager.GetActiveScene().rootCount} root objects; " + string.Join("; ",
            root.GetComponentsInChildren<Component>(true).Select(part => $"{SceneItem.PathOf(part.transform)} {part.GetType().Name} at {part.transform.position}"));
    }
}
