// The members of the editor that the package and the tests' snippets use. Assets live in memory.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public enum StaticEditorFlags { BatchingStatic = 4 }

    public sealed class InitializeOnLoadAttribute : Attribute { }

    public sealed class InitializeOnLoadMethodAttribute : Attribute { }

    public sealed class MenuItem : Attribute
    {
        public MenuItem(string itemName) => menuItem = itemName;

        public string menuItem;
    }

    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();

        public static event AssemblyReloadCallback beforeAssemblyReload;

        internal static void Announce() => beforeAssemblyReload();
    }

    public sealed class EditorApplication
    {
        public delegate void CallbackFunction();

        public static CallbackFunction update;
        public static CallbackFunction delayCall;

        public static event Action quitting { add { } remove { } }
        public static event Action hierarchyChanged { add { } remove { } }

        public static bool isPlaying { get; set; }
        public static bool isPlayingOrWillChangePlaymode => isPlaying;
        public static bool isCompiling { get; internal set; }

        public static void ExitPlaymode() => isPlaying = false;
        public static void Exit(int returnValue) { }
        public static bool ExecuteMenuItem(string menuItemPath) => false;
        internal static void SignalTick() => MainLoop.Wake();
    }

    public static class TypeCache
    {
        public static IList<MethodInfo> GetMethodsWithAttribute<T>() where T : Attribute => MainLoop.Types
            .SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic))
            .Where(method => method.IsDefined(typeof(T))).ToList();
    }

    public sealed class AssetDatabase
    {
        internal static IEnumerable<Object> Assets => Object.All.Where(each => each != null && each.AssetPath != null);

        public static bool IsAssetImportWorkerProcess() => false;
        public static bool IsValidFolder(string path) => path == "Assets";
        public static string GetAssetPath(Object assetObject) => assetObject.AssetPath ?? "";
        public static string[] FindAssets(string filter) => Assets.Select(GetAssetPath).ToArray();
        public static string GUIDToAssetPath(string guid) => guid;
        public static T LoadAssetAtPath<T>(string assetPath) where T : Object => LoadAllAssetsAtPath(assetPath).OfType<T>().FirstOrDefault();
        public static Object[] LoadAllAssetsAtPath(string assetPath) => Assets.Where(each => each.AssetPath == assetPath).ToArray();
        public static T GetBuiltinExtraResource<T>(string path) where T : Object => Assets.OfType<T>().First();
        public static void CreateAsset(Object asset, string path) => asset.AssetPath = path.StartsWith("Assets/") ? path : throw new ArgumentException("No such folder.");
        public static bool DeleteAsset(string path) => LoadAllAssetsAtPath(path).Select(each => each.Destroyed = true).Count() > 0;
        public static bool DeleteAssets(string[] paths, out int failed) => (failed = paths.Count(path => !DeleteAsset(path))) == 0;
        public static void SaveAssets() { }
        public static void StartAssetEditing() => throw new InvalidOperationException("Importing would stay paused after a failure.");
        public static void StopAssetEditing() { }
    }

    public sealed class PrefabUtility
    {
        public static bool IsPartOfPrefabInstance(Object componentOrGameObject) => GetPrefabInstanceHandle(componentOrGameObject) != null;
        public static bool IsPartOfNonAssetPrefabInstance(Object componentOrGameObject) => IsPartOfPrefabInstance(componentOrGameObject);
        public static Object GetPrefabInstanceHandle(Object instance) => (instance as GameObject ?? (instance as Component)?.gameObject)?.PrefabInstance;
        public static T GetCorrespondingObjectFromSource<T>(T componentOrGameObject) where T : Object => null;
        public static string GetPrefabAssetPathOfNearestInstanceRoot(Object instanceComponentOrGameObject) => "";
        public static GameObject SaveAsPrefabAsset(GameObject instanceRoot, string assetPath) => new GameObject(instanceRoot.name) { AssetPath = assetPath };
        public static Object InstantiatePrefab(Object asset) => new GameObject(asset.name) { PrefabInstance = new Instance() };

        public static void RecordPrefabInstancePropertyModifications(Object targetObject)
        {
            if (targetObject is Transform place)
            {
                ((Instance)GetPrefabInstanceHandle(place)).PositionOverride = place.position;
            }
        }

        public struct EditPrefabContentsScope : IDisposable
        {
            public readonly GameObject prefabContentsRoot;

            public EditPrefabContentsScope(string assetPath) => prefabContentsRoot = AssetDatabase.LoadAssetAtPath<GameObject>(assetPath);

            public void Dispose() { }
        }

        private sealed class Instance : Object
        {
            public Vector3 PositionOverride;
        }
    }

    public class EditorUtility
    {
        public static bool IsPersistent(Object target) => target.AssetPath != null;
        public static void SetDirty(Object target) { }
        public static bool DisplayDialog(string title, string message, string ok) => true;
        public static void DisplayProgressBar(string title, string info, float progress) => throw new InvalidOperationException("The bar would stay.");
    }

    public sealed class GameObjectUtility
    {
        public static string GetUniqueNameForSibling(Transform parent, string name) => name;
        public static void SetStaticEditorFlags(GameObject go, StaticEditorFlags flags) => go.layer = (int)flags;
        public static void SetParentAndAlign(GameObject child, GameObject parent) => (child.transform.parent, child.layer) = (parent.transform, parent.layer + 1);
    }

    public static class ObjectFactory
    {
        public static GameObject CreatePrimitive(PrimitiveType type)
        {
            var made = GameObject.CreatePrimitive(type);
            Undo.RegisterCreatedObjectUndo(made, "Create");
            return made;
        }
    }

    public sealed class Selection
    {
        public static GameObject activeGameObject { get; set; }
        public static GameObject[] gameObjects => new[] { GameObject.Find("A") };
    }

    public class SceneView : ScriptableObject
    {
        public static SceneView lastActiveSceneView { get; } = new SceneView();

        public bool FrameSelected() => true;
    }

    public class SerializedProperty
    {
        public Vector3 vector3Value { get; set; }
    }

    public class SerializedObject : IDisposable
    {
        private readonly SerializedProperty _position = new SerializedProperty();
        private readonly Transform _target;

        public SerializedObject(Object obj) => _target = (Transform)obj;

        public SerializedProperty FindProperty(string propertyPath) => _position;
        public void Dispose() { }

        public bool ApplyModifiedProperties()
        {
            Undo.RecordObject(_target, "Inspector");
            return ApplyModifiedPropertiesWithoutUndo();
        }

        public bool ApplyModifiedPropertiesWithoutUndo()
        {
            _target.position = _position.vector3Value;
            return true;
        }
    }

    public sealed class PlayerSettings
    {
        public static string productName { get; set; } = "Game";
        public static string keystorePass { get; set; }
    }

    public sealed class EditorPrefs
    {
        public static string GetString(string key) => "";
    }

    public static class Unsupported
    {
        public static Object GetRenderSettings() => RenderSettings.Current;
    }

    namespace SceneManagement
    {
        public enum OpenSceneMode { Single, Additive, AdditiveWithoutLoading }

        public enum NewSceneMode { Single, Additive }

        public sealed class EditorSceneManager
        {
            public static bool MarkSceneDirty(Scene scene) => Scene.Dirty = true;
            public static bool SaveOpenScenes() => !(Scene.Dirty = false);
            public static Scene OpenScene(string scenePath, OpenSceneMode mode = OpenSceneMode.Single) => default;
        }
    }

    namespace Compilation
    {
        [Flags]
        public enum AssemblyFlags { None, EditorAssembly }

        public enum AssembliesType { Editor }

        public class Assembly
        {
            public string name { get; internal set; }
            public AssemblyFlags flags { get; internal set; }
        }

        public static class CompilationPipeline
        {
            public static Assembly[] GetAssemblies(AssembliesType assembliesType) => MainLoop.Scripts
                .Select(name => new Assembly { name = name, flags = name == "Assembly-CSharp" ? AssemblyFlags.None : AssemblyFlags.EditorAssembly }).ToArray();
        }
    }
}
