// Unity's structs. Some hide their fields behind properties, as these do.
namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);

        public static Vector3 zero => default;
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 down => up * -1;

        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
        public override string ToString() => $"({x}, {y}, {z})";
    }

    public struct Vector3Int
    {
        private int _x, _y, _z;

        public Vector3Int(int x, int y) : this(x, y, 0) { }
        public Vector3Int(int x, int y, int z) => (_x, _y, _z) = (x, y, z);

        public int x { get => _x; set => _x = value; }
        public int y { get => _y; set => _y = value; }
        public int z { get => _z; set => _z = value; }
        public int this[int index] { get => _x; set => _x = value; }
    }

    public struct Rect
    {
        private float _x, _y, _width, _height;

        public Rect(float x, float y, float width, float height) => (_x, _y, _width, _height) = (x, y, width, height);
        public Rect(Rect source) => this = source;

        public float x { get => _x; set => _x = value; }
        public float y { get => _y; set => _y = value; }
        public float width { get => _width; set => _width = value; }
        public float height { get => _height; set => _height = value; }
        public float xMax { get => _x + _width; set => _width = value - _x; }
    }

    public struct Bounds
    {
        private Vector3 _center, _extents;

        public Bounds(in Vector3 center, in Vector3 size) => (_center, _extents) = (center, size * 0.5f);
        public Bounds(Vector3 center, Vector3 size) : this(in center, in size) { }

        public Vector3 center { get => _center; set => _center = value; }
        public Vector3 extents { get => _extents; set => _extents = value; }
        public Vector3 size { get => _extents * 2; set => _extents = value * 0.5f; }

        public void Encapsulate(Bounds bounds) => _extents += bounds._extents;
    }

    public struct Quaternion
    {
        public float x, y, z, w;

        public static Quaternion identity => new Quaternion { w = 1 };
    }

    public struct Color
    {
        public float r, g, b, a;

        public static Color red => new Color { r = 1, a = 1 };
    }

    public struct Plane
    {
        public Plane(Vector3 inNormal, float d) { }
    }

    public struct RaycastHit
    {
        private Vector3 _point;

        public Vector3 point { get => _point; set => _point = value; }
        public Transform transform => null;
    }
}
