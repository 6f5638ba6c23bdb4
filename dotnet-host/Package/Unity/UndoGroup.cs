#nullable enable
using System;
using System.Collections.Generic;
using Hybrid.Attach;
using UnityEditor;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Hybrid.ForUnity
{
    /// <summary>Makes a script one Undo group, and records into it what snippets change.</summary>
    internal sealed class UndoGroup : ITransaction, IChangeRecorder
    {
        public const string Label = "Hybrid script";

        private readonly HashSet<Object> _made = new HashSet<Object>();
        private int _group;
        private bool _recorded;
        private (int Group, string Name) _lastEntry;
        private int _undos;

        private UndoGroup() => Undo.undoRedoPerformed += () => _undos++;

        /// <summary>Unity has one undo history, and one script at a time has the editor.</summary>
        public static UndoGroup Shared { get; } = new UndoGroup();

        public Type ObjectType => typeof(Object);

        /// <summary>What the Edit menu will call the step.</summary>
        public string Name { get; set; } = Label;

        /// <summary>Whether the script has asked to revert its own work, which is granted for all of it or none.</summary>
        public bool Reverted { get; set; }

        /// <summary>A click starts an empty group and a selection is an entry of the history, but neither is an edit.</summary>
        public object LastEdit()
        {
            Undo.FlushUndoRecordObjects();
            if (Undo.GetCurrentGroupName() is { Length: > 0 } name and not ("Selection Change" or "Clear Selection"))
            {
                _lastEntry = (Undo.GetCurrentGroup(), name);
            }

            return (_lastEntry, _undos);
        }

        public void Begin()
        {
            // Unity registers what RecordObject saw only later, and the user's edits must stay out of this group.
            Undo.FlushUndoRecordObjects();
            Undo.IncrementCurrentGroup();
            _made.Clear();
            (_group, _recorded, Name, Reverted) = (Undo.GetCurrentGroup(), false, Label, false);
        }

        public void Commit()
        {
            if (Reverted)
            {
                throw new ToolException("the script asked Unity to revert its undo group.");
            }

            // Naming a group that is empty would add an entry to the history.
            Undo.FlushUndoRecordObjects();
            if (_recorded)
            {
                Undo.SetCurrentGroupName(Name);
            }

            Undo.CollapseUndoOperations(_group);
            Undo.IncrementCurrentGroup();
        }

        public void Rollback()
        {
            Undo.FlushUndoRecordObjects();
            Undo.RevertAllDownToGroup(_group);
            Undo.IncrementCurrentGroup();
        }

        /// <summary>RecordObject would not do: Unity stops such a recording whenever an object is made, moved or destroyed.</summary>
        public void BeforeChange(object target)
        {
            foreach (var each in Affected((Object)target))
            {
                _recorded = true;
                Undo.RegisterCompleteObjectUndo(each, Label);
                if (PrefabUtility.IsPartOfNonAssetPrefabInstance(each))
                {
                    // This object holds the instance's overrides.
                    Undo.RegisterCompleteObjectUndo(PrefabUtility.GetPrefabInstanceHandle(each), Label);
                }
            }
        }

        public void AfterChange(object target)
        {
            foreach (var each in Affected((Object)target))
            {
                EditorUtility.SetDirty(each);
                if (PrefabUtility.IsPartOfNonAssetPrefabInstance(each))
                {
                    PrefabUtility.RecordPrefabInstancePropertyModifications(each);
                }
            }
        }

        /// <summary>A new material or mesh is not registered. It may become an asset, which an undo must not destroy.</summary>
        public void Created(object made)
        {
            if (_made.Add((Object)made) && made is GameObject or Component and not Transform)
            {
                _recorded = true;
                Undo.RegisterCreatedObjectUndo((Object)made, Label);
            }
        }

        public Component AddComponent(GameObject owner, Type type)
        {
            var made = Undo.AddComponent(owner, type);
            _made.Add(made);
            return made;
        }

        public void Destroy(Object target)
        {
            if (IsScratch(target))
            {
                Object.DestroyImmediate(target);
            }
            else if (target != null)
            {
                Undo.DestroyObjectImmediate(target);
            }
        }

        private bool IsScratch(Object target) => _made.Contains(target) && target is not (GameObject or Component);

        /// <summary>A component's name and tag are kept by its game object.</summary>
        private Object[] Affected(Object target) => target == null || IsScratch(target) ? Array.Empty<Object>()
            : target is Component part ? new Object[] { part, part.gameObject }
            : new[] { target };
    }
}
