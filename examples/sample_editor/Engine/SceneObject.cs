#nullable enable

namespace Sample.Engine
{
    /// <summary>A thing in the scene. Call <see cref="Undo.Record"/> before changing it, or the change cannot be undone.</summary>
    public sealed class SceneObject
    {
        private (string Name, string Tag, Vector3 Position, Vector3 Rotation, Vector3 Scale) _fields;

        /// <summary>Adds an object to the scene. Like Unity's constructor, this records nothing for undo.</summary>
        public SceneObject(string prefab)
            : this(Scene.NextNumber, prefab)
        {
        }

        internal SceneObject(int number, string prefab)
        {
            (Number, Prefab) = (number, prefab);
            _fields = (prefab, "", default, default, Vector3.One);
            Scene.Add(this);
        }

        public string Id => $"o{Number}";

        public string Prefab { get; }

        public string Name
        {
            get => MainThread.Only(_fields.Name);
            set => _fields.Name = MainThread.Only(value ?? "");
        }

        public string Tag
        {
            get => MainThread.Only(_fields.Tag);
            set => _fields.Tag = MainThread.Only(value ?? "");
        }

        public Vector3 Position
        {
            get => MainThread.Only(_fields.Position);
            set => _fields.Position = MainThread.Only(value);
        }

        /// <summary>Degrees about each axis.</summary>
        public Vector3 Rotation
        {
            get => MainThread.Only(_fields.Rotation);
            set => _fields.Rotation = MainThread.Only(value);
        }

        public Vector3 Scale
        {
            get => MainThread.Only(_fields.Scale);
            set => _fields.Scale = MainThread.Only(value);
        }

        internal int Number { get; }

        public override string ToString() => $"{Name} ({Id})";

        /// <summary>Returns what puts the object back as it is now.</summary>
        internal System.Action Snapshot()
        {
            var fields = _fields;
            return () => _fields = fields;
        }
    }
}
