#nullable enable
using System;
using System.Linq;
using Hybrid.Attach;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace Hybrid.ForUnity
{
    /// <summary>The calls that take more than a record of the object to be undoable, and those that would break the script's group.</summary>
    internal sealed class UnityCalls
    {
        private readonly RunnerOptions _options;
        private readonly UndoGroup _undo;

        public UnityCalls(RunnerOptions options, UndoGroup undo) => (_options, _undo) = (options, undo);

        public void Intercept()
        {
            Answer("UnityEngine.", "Object.Instantiate GameObject.CreatePrimitive ScriptableObject.CreateInstance Sprite.Create", Create);
            Answer("UnityEngine.", "Terrain.CreateTerrainGameObject", Create);
            Answer("UnityEditor.", "PrefabUtility.InstantiatePrefab EditorUtility.CreateGameObjectWithHideFlags GameObjectUtility.DuplicateGameObject", Create);
            Do("UnityEditor.", "Undo.RegisterCreatedObjectUndo", call => call.Created(call.Arguments[0]));
            Answer("", "UnityEngine.GameObject.AddComponent UnityEditor.Undo.AddComponent", call => _undo.AddComponent(
                (GameObject)(call.Target ?? call.Arguments[0])!, call.TypeArguments.FirstOrDefault() ?? (Type)call.Arguments.Last()!));
            Do("", "UnityEngine.Object.Destroy UnityEngine.Object.DestroyImmediate UnityEditor.Undo.DestroyObjectImmediate", Destroy);

            Do("UnityEngine.Transform.", "SetParent parent", call => Undo.SetTransformParent(
                (Transform)call.Target!, (Transform?)call.Arguments[0], call.Arguments.Last() is not false, UndoGroup.Label));
            Do("UnityEditor.", "GameObjectUtility.SetParentAndAlign", Align);
            Do("UnityEngine.Transform.", "SetSiblingIndex SetAsFirstSibling SetAsLastSibling", Reorder);
            Answer("UnityEditor.SerializedObject.", "ApplyModifiedProperties ApplyModifiedPropertiesWithoutUndo",
                call => ((SerializedObject)call.Target!).ApplyModifiedProperties());
            Do("UnityEngine.", "RenderSettings", call =>
            {
                call.Changing(Unsupported.GetRenderSettings());
                call.Proceed();
            });
            Answer("UnityEditor.SceneManagement.EditorSceneManager.", "OpenScene NewScene", OpenScene);

            // The script is one group already. A progress bar, or a pause in importing, would outlast a script that fails.
            Answer("UnityEditor.Undo.", "IncrementCurrentGroup CollapseUndoOperations", _ => null);
            Do("UnityEditor.Undo.", "SetCurrentGroupName", call => _undo.Name = (string?)call.Arguments[0] ?? UndoGroup.Label);
            Do("UnityEditor.Undo.", "RevertAllInCurrentGroup RevertAllDownToGroup", _ => _undo.Reverted = true);
            Answer("UnityEditor.EditorUtility.", "DisplayProgressBar DisplayCancelableProgressBar ClearProgressBar", _ => false);
            Answer("UnityEditor.AssetDatabase.", "StartAssetEditing StopAssetEditing", _ => null);
        }

        private static object? Create(ApiCall call)
        {
            var made = call.Proceed();
            call.Created(made is Component part ? part.gameObject : made);
            return made;
        }

        private static void Align(ApiCall call)
        {
            if (call.Arguments[0] is GameObject child && call.Arguments[1] is GameObject parent)
            {
                Undo.SetTransformParent(child.transform, parent.transform, false, UndoGroup.Label);
                Array.ForEach(child.GetComponentsInChildren<Transform>(true), call.Changing);
            }

            call.Proceed();
        }

        /// <summary>Only an object with a parent has an owner of its order that can be recorded.</summary>
        private static void Reorder(ApiCall call)
        {
            var parent = ((Transform)call.Target!).parent;
            if (parent == null)
            {
                call.ProceedIrreversibly();
                return;
            }

            Undo.RegisterChildrenOrderUndo(parent, UndoGroup.Label);
            call.Proceed();
        }

        /// <summary>From a script, Unity closes the open scenes without asking whether to save them.</summary>
        private static object? OpenScene(ApiCall call)
        {
            var adds = call.Arguments.Last() is OpenSceneMode.Additive or OpenSceneMode.AdditiveWithoutLoading or NewSceneMode.Additive;
            return adds || !Enumerable.Range(0, SceneManager.sceneCount).Any(place => SceneManager.GetSceneAt(place).isDirty)
                ? call.ProceedIrreversibly()
                : throw new ToolException($"{call.Name} would discard an open scene's unsaved changes. Save them first, or ask the user to.");
        }

        private void Destroy(ApiCall call)
        {
            if (call.Arguments[0] is Object target && target != null && EditorUtility.IsPersistent(target))
            {
                call.ProceedIrreversibly();
            }
            else
            {
                _undo.Destroy((Object)call.Arguments[0]!);
            }
        }

        private void Answer(string prefix, string names, Func<ApiCall, object?> interceptor)
        {
            foreach (var name in names.Split(' '))
            {
                _options.Interceptors[prefix + name] = interceptor;
            }
        }

        private void Do(string prefix, string names, Action<ApiCall> interceptor) => Answer(prefix, names, call =>
        {
            interceptor(call);
            return null;
        });
    }
}
