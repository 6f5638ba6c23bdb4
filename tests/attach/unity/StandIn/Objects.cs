// A model of Unity's objects, written from its manual. It does only what the tests need.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using UnityEngine.SceneManagement;

namespace UnityEngine
{
    public enum PrimitiveType { Sphere, Cube, Plane }

    public enum FindObjectsSortMode { None }

    public class Object
    {
        internal static readonly List<Object> All = new List<Object>();

        internal bool Destroyed;
        internal string AssetPath;
        private string _name = "";

        public Object() => All.Add(this);

        public virtual string name { get => _name; set => _name = value; }

        public static implicit operator bool(Object live) => live != null;
        public static bool operator ==(Object left, Object right) => ReferenceEquals(Living(left), Living(right));
        public static bool operator !=(Object left, Object right) => !(left == right);
        public override bool Equals(object other) => ReferenceEquals(this, other);
        public override int GetHashCode() => GetInstanceID();
        public override string ToString() => $"{name} ({GetType()})";
        public int GetInstanceID() => System.Runtime.CompilerServices.RuntimeHelpers.GetHashCode(this);

        public static T[] FindObjectsByType<T>(FindObjectsSortMode sortMode) where T : Object =>
            All.OfType<T>().Where(each => !each.Destroyed && each.AssetPath is null).ToArray();

        public static T FindAnyObjectByType<T>() where T : Object => FindObjectsByType<T>(default).FirstOrDefault();
        public static T Instantiate<T>(T original) where T : Object => Instantiate(original, null);

        public static T Instantiate<T>(T original, Transform parent) where T : Object
        {
            if (original is not (GameObject or Component))
            {
                return (T)Activator.CreateInstance(original.GetType(), nonPublic: true);
            }

            var made = new GameObject(original.name + "(Clone)");
            made.transform.parent = parent;
            return made as T ?? made.GetComponent<T>() ?? made.AddComponent(original.GetType()) as T;
        }

        public static void Destroy(Object obj, float t = 0.5f) => throw new InvalidOperationException("Destroy may not be called from edit mode.");
        public static void DestroyImmediate(Object obj) => DestroyImmediate(obj, false);

        public static void DestroyImmediate(Object obj, bool allowDestroyingAssets)
        {
            if (obj.AssetPath is null || allowDestroyingAssets)
            {
                obj.Hierarchy().ForEach(each => each.Destroyed = true);
            }
        }

        internal List<Object> Hierarchy() =>
            this is GameObject owner ? owner.GetComponentsInChildren<Component>(true).SelectMany(part => new Object[] { part, part.gameObject }).ToList() : new List<Object> { this };

        private static Object Living(Object live) => live is { Destroyed: false } ? live : null;
    }

    public sealed class GameObject : Object
    {
        private readonly List<Component> _parts = new List<Component>();

        public GameObject() : this("New Game Object") { }

        public GameObject(string name, params Type[] components)
        {
            this.name = name;
            transform = AddComponent<Transform>();
            Array.ForEach(components, type => AddComponent(type));
        }

        public Transform transform { get; }
        public string tag { get; set; } = "Untagged";
        public int layer { get; set; }
        public bool activeSelf { get; private set; } = true;
        public Scene scene => default;
        internal Object PrefabInstance { get; set; }

        public static GameObject Find(string name) => Array.Find(FindObjectsByType<GameObject>(default), each => each.name == name);
        public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject(type.ToString(), typeof(MeshRenderer));

        public void SetActive(bool value) => activeSelf = value;
        public void SendMessage(string methodName) { }
        public bool CompareTag(string tag) => this.tag == tag;
        public T AddComponent<T>() where T : Component => (T)AddComponent(typeof(T));
        public T GetComponent<T>() => GetComponents<T>().FirstOrDefault();
        public bool TryGetComponent<T>(out T component) => (component = GetComponent<T>()) != null;
        public T[] GetComponents<T>() => _parts.Where(part => !part.Destroyed).OfType<T>().ToArray();

        public T[] GetComponentsInChildren<T>(bool includeInactive = false) =>
            GetComponents<T>().Concat(transform.Cast<Transform>().SelectMany(child => child.GetComponentsInChildren<T>(includeInactive))).ToArray();

        public Component AddComponent(Type componentType)
        {
            var part = (Component)Activator.CreateInstance(componentType);
            part.gameObject = this;
            _parts.Add(part);
            return part;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public override string name { get => gameObject.name; set => gameObject.name = value; }

        public T GetComponent<T>() => gameObject.GetComponent<T>();
        public T[] GetComponentsInChildren<T>(bool includeInactive = false) => gameObject.GetComponentsInChildren<T>(includeInactive);
    }

    public class Transform : Component, IEnumerable
    {
        // As in Unity, a record of the object restores neither of these.
        internal static readonly Dictionary<Transform, Transform> Parents = new Dictionary<Transform, Transform>();
        internal static readonly List<Transform> Order = new List<Transform>();

        public Transform() => Order.Add(this);

        public Vector3 position { get; set; }
        public Vector3 localScale { get; set; } = Vector3.one;
        public Quaternion rotation { get; set; }
        public Transform parent { get => Parents.TryGetValue(this, out var found) ? found : null; set => Parents[this] = value; }
        public int childCount => this.Cast<Transform>().Count();

        public IEnumerator GetEnumerator() => Order.FindAll(each => !each.Destroyed && each.parent == this).GetEnumerator();
        public Transform Find(string n) => this.Cast<Transform>().FirstOrDefault(child => child.name == n);
        public Transform GetChild(int index) => this.Cast<Transform>().ElementAt(index);
        public void SetParent(Transform p) => parent = p;
        public void SetParent(Transform parent, bool worldPositionStays) => this.parent = parent;
        public void Translate(Vector3 translation) => position += translation;
        public void LookAt(Transform target) => rotation = new Quaternion { y = target.position.x, w = 1 };
        public Vector3 TransformPoint(Vector3 position) => this.position + position;

        public void SetAsFirstSibling()
        {
            Order.Remove(this);
            Order.Insert(0, this);
        }
    }

    public class MonoBehaviour : Component
    {
        public void Invoke(string methodName, float time) { }
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        internal static bool Dirty;

        public string name => "Main";
        public string path => "Assets/Main.unity";
        public bool isDirty => Dirty;
        public int rootCount => GetRootGameObjects().Length;

        public GameObject[] GetRootGameObjects() =>
            Transform.Order.Where(each => each != null && each.parent == null && each.gameObject.AssetPath is null).Select(each => each.gameObject).ToArray();
    }

    public static class SceneManager
    {
        public static int sceneCount => 1;

        public static Scene GetActiveScene() => default;
        public static Scene GetSceneAt(int index) => default;
        public static void LoadScene(string sceneName) { }
    }
}
