#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Hybrid.Runtime;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace Hybrid.ForUnity
{
    /// <summary>How Unity's objects look in a result.</summary>
    internal static class UnityValues
    {
        public static object? Describe(object value) => value switch
        {
            Object live when live == null => $"a missing or destroyed {value.GetType().Name}",
            Object live => Summary(live),
            Scene scene => new Dictionary<string, object> { ["name"] = scene.name, ["path"] = scene.path },
            ValueType when value.GetType().Assembly.FullName!.StartsWith("UnityEngine", StringComparison.Ordinal) => Properties(value),
            _ => null,
        };

        private static Dictionary<string, object?> Summary(Object live)
        {
            var summary = new Dictionary<string, object?> { ["name"] = live.name, ["type"] = live.GetType().Name };
            if (EditorUtility.IsPersistent(live))
            {
                summary["asset"] = AssetDatabase.GetAssetPath(live);
            }
            else if (live switch { GameObject owner => owner.transform, Component part => part.transform, _ => null } is Transform place)
            {
                summary["path"] = SceneItem.PathOf(place);
                summary["position"] = place.position;
            }

            if (live is MonoBehaviour or ScriptableObject)
            {
                summary["fields"] = Json.Parse(JsonUtility.ToJson(live));
            }

            return summary;
        }

        /// <summary>For a struct with no fields to show, such as RaycastHit. Its own type names it, since its module may be turned off.</summary>
        private static Dictionary<string, object?>? Properties(object value) => DataMembers.Of(value.GetType()).Count > 0 ? null
            : value.GetType().GetProperties().Where(each => each.GetSetMethod() is { IsStatic: false } && each.GetGetMethod() != null
                    && each.GetIndexParameters().Length == 0 && !each.IsDefined(typeof(ObsoleteAttribute), inherit: false))
                .ToDictionary(each => each.Name, each => (object?)each.GetValue(value)) is { Count: > 0 } found ? found : null;
    }
}
