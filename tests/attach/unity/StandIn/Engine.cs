// The members of the engine that the package and the tests' snippets use.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public static class Application
    {
        public static string dataPath { get; internal set; }
        public static string unityVersion => "stand-in";

        public static void Quit() { }
        public static void OpenURL(string url) { }
    }

    public class Debug
    {
        public static void Log(object message) => Console.Error.WriteLine(message);
        public static void LogWarning(object message) => Log(message);
        public static void LogError(object message) => Log(message);
    }

    public static class Random
    {
        public static float value => 0.5f;

        public static void InitState(int seed) { }
        public static float Range(float minInclusive, float maxInclusive) => minInclusive;
    }

    public static class JsonUtility
    {
        public static string ToJson(object obj) =>
            "{" + string.Join(",", obj.GetType().GetFields().Where(each => each.FieldType == typeof(int)).Select(each => $"\"{each.Name}\":{each.GetValue(obj)}")) + "}";
    }

    public class PlayerPrefs
    {
        public static void DeleteAll() { }
    }

    public class Physics
    {
        public static Vector3 gravity { get; set; }

        public static bool Raycast(Vector3 origin, Vector3 direction, out RaycastHit hitInfo, float maxDistance = float.PositiveInfinity)
        {
            hitInfo = new RaycastHit { point = direction };
            return true;
        }
    }

    public sealed class RenderSettings : Object
    {
        internal static readonly RenderSettings Current = new RenderSettings();

        private Rendering.AmbientMode _ambientMode;
        private float _fogDensity;

        public static Rendering.AmbientMode ambientMode { get => Current._ambientMode; set => Current._ambientMode = value; }
        public static float fogDensity { get => Current._fogDensity; set => Current._fogDensity = value; }
    }

    public sealed class Shader : Object
    {
        public static Shader Find(string name) => null;
        public static void SetGlobalFloat(string name, float value) { }
    }

    public class Material : Object
    {
        public Material(Shader shader) { }
        internal Material() { }

        public Color color { get; set; }

        public void SetColor(string name, Color value) => color = value;
    }

    public sealed class Mesh : Object
    {
        public Rendering.IndexFormat indexFormat { get; set; }
    }

    public class Renderer : Component
    {
        public Material sharedMaterial { get; set; }
        public Material material => sharedMaterial = new Material();
        public Rendering.ShadowCastingMode shadowCastingMode { get; set; }
        public Bounds bounds => new Bounds(transform.position, Vector3.one);
    }

    public class MeshRenderer : Renderer { }

    public sealed class Light : Component
    {
        public float intensity { get; set; }
    }

    public sealed class ParticleSystem : Component
    {
        private bool _loop;

        public MainModule main => new MainModule(this);

        public readonly struct MainModule
        {
            private readonly ParticleSystem _owner;

            internal MainModule(ParticleSystem owner) => _owner = owner;

            public bool loop { get => _owner._loop; set => _owner._loop = value; }
        }
    }

    public sealed class TerrainData : Object
    {
        private int _rows;

        public void SetHeights(int xBase, int yBase, float[,] heights) => _rows += heights.Length;
    }

    public sealed class Terrain : Component
    {
        public static Terrain activeTerrain => FindAnyObjectByType<Terrain>();
        public TerrainData terrainData { get; } = new TerrainData();

        public float SampleHeight(Vector3 worldPosition) => 0;
    }

    namespace AI
    {
        public struct NavMeshHit { }

        public sealed class NavMeshAgent : Component
        {
            public float speed { get; set; }
        }

        public static class NavMesh
        {
            public const int AllAreas = -1;

            public static bool SamplePosition(Vector3 sourcePosition, out NavMeshHit hit, float maxDistance, int areaMask) => false;
        }
    }

    namespace Rendering
    {
        public enum AmbientMode { Skybox, Flat }

        public enum ShadowCastingMode { On, Off }

        public enum IndexFormat { UInt16, UInt32 }

        public sealed class GraphicsSettings
        {
            public static ScriptableObject currentRenderPipeline => null;
        }
    }

    namespace Tilemaps
    {
        public sealed class Tilemap : Component
        {
            private readonly List<Vector3Int> _cells = new List<Vector3Int>();

            public void SetTile(Vector3Int position, ScriptableObject tile) => _cells.Add(position);
        }
    }

    namespace Events
    {
        public class UnityEvent
        {
            public int GetPersistentEventCount() => 0;
        }
    }

    namespace Networking
    {
        public class UnityWebRequest
        {
            public static UnityWebRequest Get(string uri) => null;
        }
    }

    namespace UI
    {
        public class Image : MonoBehaviour { }
    }

    namespace UIElements
    {
        public class Image { }
    }
}
