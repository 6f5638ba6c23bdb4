#nullable enable
using System.Collections.Generic;
using System.Linq;
using UnityEditor.Compilation;

namespace Hybrid.ForUnity
{
    /// <summary>
    /// What snippets may use in Unity, and what those calls do where their name and shape would mislead the runner.
    /// In the editor's namespaces, a call counts as irreversible unless it is known to read or to be undoable.
    /// </summary>
    internal static class UnityRules
    {
        private const string Engine = "UnityEngine.";
        private const string Editor = "UnityEditor.";

        /// <summary>An owner who allows UnityEditor by name gets all of that namespace.</summary>
        public static IEnumerable<string> For(List<string> ownersRules) =>
            Allowed().Concat(RefusedInEngine()).Concat(RefusedInEditor().Where(_ => !ownersRules.Contains("UnityEditor")))
                .Concat(Effects()).SelectMany(rules => rules);

        private static IEnumerable<IEnumerable<string>> Allowed()
        {
            yield return Under("", "UnityEngine.* Unity.Collections UnityEditorInternal.ComponentUtility");
            yield return Under("UnityEditorInternal.InternalEditorUtility.", "tags layers AddTag RemoveTag");
            yield return Under(Editor, "SceneManagement Animations AI Events Presets Rendering Sprites U2D SceneTemplate");

            // The project's and the packages' scripts. Libraries that come compiled are not among these.
            var scripts = CompilationPipeline.GetAssemblies(AssembliesType.Editor).Where(each => each.name != "Hybrid").ToList();
            yield return scripts.Select(each => $"[{each.name}]");
            yield return scripts.Where(each => (each.flags & AssemblyFlags.EditorAssembly) != 0).Select(each => $"irreversible [{each.name}]");
        }

        private static IEnumerable<IEnumerable<string>> RefusedInEngine()
        {
            yield return Refuse("it can quit or crash the editor", Engine, "Application.Quit Application.Unload Application.ForceCrash Diagnostics.* Device.Application");
            yield return Refuse("it reaches outside the project", Engine, "Application.OpenURL Application.External* Caching GUIUtility.systemCopyBuffer");
            yield return Refuse("it reaches outside the project", Engine, "Windows.* ScreenCapture Application.CaptureScreenshot Profiling.Profiler.logFile");
            yield return Refuse("it uses a device or native code", Engine, "Microphone WebCamTexture AndroidJ* Assemblies.* Internal.*");
            yield return Refuse("a snippet has no access to the network", Engine, "Networking.* WWW* Ping Social* Analytics.* Purchasing.* Advertisements.*");
            yield return Refuse("a snippet has no access to the network", "Unity.", "Services.* Networking.*");
            yield return Refuse("it can write anywhere in memory", "Unity.", "Collections.LowLevel.*");
            yield return Refuse("it is for play mode; use EditorSceneManager", Engine, "Application.LoadLevel* SceneManagement.SceneManager.LoadScene*");
            yield return Refuse("it would go on after the script has ended", Engine, "MonoBehaviour.Invoke* MonoBehaviour.StartCoroutine* Object.InstantiateAsync");
        }

        private static IEnumerable<IEnumerable<string>> RefusedInEditor()
        {
            const string Waits = "it waits for the user, and would block the editor", Outside = "it reaches outside the project";
            yield return Refuse("it would take back or erase the user's own undo steps", Editor, "Undo.PerformUndo Undo.PerformRedo Undo.Clear*");
            yield return Refuse("it can quit or hang the editor", Editor + "EditorApplication.", "Exit OpenProject LockReloadAssemblies");
            yield return Refuse("it would run after the script has ended", Editor + "EditorApplication.", "update delayCall");
            yield return Refuse("a menu command can do anything, unseen", Editor, "EditorApplication.ExecuteMenuItem CommandService ModeService");
            yield return Refuse(Waits, Editor + "EditorUtility.", "DisplayDialog* DisplayCustom* DisplayPopup* OpenF* SaveF*");
            yield return Refuse(Waits, Editor, "EditorDialog ScriptableWizard PopupWindow EditorWindow.ShowModal*");
            yield return Refuse(Waits, Editor + "SceneManagement.EditorSceneManager.", "SaveCurrentModified* SaveModifiedScenesIf* EnsureUntitled*");
            yield return Refuse(Outside, Editor + "EditorUtility.", "OpenWithDefaultApp RevealInFinder InvokeDiffTool SetCustomDiffTool CompileCSharp");
            yield return Refuse(Outside, Editor, "FileUtil Help BuildPipeline BuildPlayerWindow CacheServer AssetStore* EditorAnalytics* EditorGUIUtility.systemCopyBuffer");
            yield return Refuse(Outside, Editor + "AssetDatabase.", "OpenAsset ImportPackage ExportPackage");
            yield return Refuse("it can hold passwords and tokens", Editor, "EditorPrefs EditorUserSettings CloudProjectSettings* PlayerSettings.key*");
            yield return Refuse("it is Unity's own, unchecked plumbing", Editor, "Unsupported");
        }

        private static IEnumerable<IEnumerable<string>> Effects()
        {
            yield return Under("read " + Engine, "Debug Random Assertions GeometryUtility ColorUtility RectTransformUtility Resources Graphics GL");
            yield return Under("read " + Engine, "ImageConversion.Encode* RenderTexture.active RenderTexture.ReleaseTemporary Physics.SyncTransforms Physics2D.SyncTransforms");
            yield return Under("read " + Engine, "Physics.ClosestPoint Physics.ComputePenetration Collider.Closest* Collider.Raycast Collider2D.Closest* Collider2D.Overlap*");
            yield return Under("read " + Engine, "Transform.Transform* Transform.InverseTransform* Terrain.SampleHeight Camera.WorldTo* Camera.Screen* Camera.Viewport*");
            yield return Under("read " + Engine, "GridLayout Camera.Calculate* AnimationCurve.Evaluate Gradient.Evaluate");
            yield return Under("undoable " + Engine, "Renderer.material Renderer.materials MeshFilter.mesh Collider.material JsonUtility.FromJsonOverwrite");
            yield return Under("irreversible " + Engine, "SceneManagement.SceneManager PlayerPrefs StaticBatchingUtility Physics.Simulate Physics2D.Simulate");
            yield return Under("irreversible " + Engine, "Transform.DetachChildren TerrainData.SetAlphamaps Terrain.AddTreeInstance Events.UnityEvent.Invoke");
            yield return Under("irreversible " + Engine, "GameObject.SendMessage* GameObject.BroadcastMessage Component.SendMessage* Component.BroadcastMessage");

            yield return Under("irreversible ", "UnityEditor.* UnityEditorInternal.*");
            yield return Under("read " + Editor, "Selection SceneView EditorWindow.Repaint EditorWindow.Focus EditorGUIUtility.PingObject EditorApplication.Repaint*");
            yield return Under("read " + Editor, "SerializedObject SerializedProperty ObjectNames.Nicify* HandleUtility ArrayUtility EditorJsonUtility.ToJson");
            yield return Under("read " + Editor + "AssetDatabase.", "Load* GUID* AssetPath* GenerateUniqueAssetPath Validate*");
            yield return Under("read " + Editor + "EditorUtility.", "Collect* InstanceIDToObject EntityIdToObject FormatBytes NaturalCompare");
            yield return Under("read " + Editor, "AnimationUtility.Calculate* PrefabUtility.LoadPrefabContents PrefabUtility.UnloadPrefabContents");
            yield return Under("undoable " + Editor, "Undo ObjectFactory GameObjectUtility AnimationUtility TransformUtils Events.UnityEventTools");
            yield return Under("undoable " + Editor, "EditorUtility.SetDirty EditorUtility.CopySerialized* EditorUtility.SetObjectEnabled EditorJsonUtility.FromJsonOverwrite");
            yield return Under("undoable " + Editor, "PrefabUtility.RecordPrefabInstancePropertyModifications");
            yield return Under("undoable " + Editor + "SceneManagement.EditorSceneManager.", "MarkSceneDirty MarkAllScenesDirty");
            yield return Under("irreversible " + Editor, "GameObjectUtility.RemoveMonoBehaviours* GameObjectUtility.DuplicateGameObjects");
        }

        private static IEnumerable<string> Refuse(string reason, string prefix, string names) => Under("!" + prefix, names).Select(rule => $"{rule} {reason}");

        private static IEnumerable<string> Under(string prefix, string names) => names.Split(' ').Select(name => prefix + name);
    }
}
