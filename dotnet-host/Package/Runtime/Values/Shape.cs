#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Hybrid.Runtime
{
    /// <summary>
    /// What a parameter expects, as far as it decides how a C# value is written: whether a vector becomes an array or
    /// an object, and how members are spelt. A union is the merger of its options. No shape means anything goes.
    /// </summary>
    internal sealed class Shape
    {
        private readonly Json _description;
        private readonly Json _records;

        private Shape(Json description, Json records) => (_description, _records) = (description, records);

        public bool PrefersObject => TakesObject && !TakesArray;

        public bool NeedsArray => TakesArray && !TakesObject;

        public Shape? Item => Of(_description.GetValueOrDefault("items"), _records);

        private bool TakesArray => _description.ContainsKey("items");

        private bool TakesObject => _description.ContainsKey("values") || Records.Any();

        private IEnumerable<Json> Records => _description.TryGetValue("records", out var names)
            ? names!.Select(name => _records[(string)name!]!)
            : Enumerable.Empty<Json>();

        public static Shape? Of(Json? description, Json records) => description is null ? null : new Shape(description, records);

        public string? KeyOf(string member) =>
            Records.Select(record => Names.Match(member, record.Fields.Keys)).FirstOrDefault(key => key != null);

        public Shape? Field(string key) =>
            Of(Records.FirstOrDefault(record => record.ContainsKey(key))?[key]
                ?? _description.GetValueOrDefault("values"), _records);
    }
}
