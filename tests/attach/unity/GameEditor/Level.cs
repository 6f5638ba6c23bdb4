using Hybrid.Attach;
using UnityEditor;
using UnityEngine;
using UnityEngine.Tilemaps;

/// <summary>The scene that the tests start from, and some of the project's editor code.</summary>
public static class Level
{
    public static int Export() => 1;

    [Tool(Effect = Effect.Read)]
    public static object[] Echo(Vector3Int cell, Rect area, Bounds box) => new object[] { cell, area, box, cell.z + area.xMax + box.extents.y };

    [Tool(Effect = Effect.Read)]
    public static Bounds Box() => new Bounds(Vector3.up, Vector3.one);

    [Tool(Effect = Effect.Read)]
    public static object Live() => GameObject.Find("Child").transform;

    /// <summary>What the user does in the scene view. Unity starts a group at each click.</summary>
    [MenuItem("Select")]
    private static void Select()
    {
        Undo.IncrementCurrentGroup();
        Undo.SetCurrentGroupName("Selection Change");
    }

    [MenuItem("Rename")]
    private static void Rename()
    {
        Undo.IncrementCurrentGroup();
        Undo.RecordObject(GameObject.Find("B"), "Rename");
        GameObject.Find("B").name = "Renamed";
    }

    [InitializeOnLoadMethod]
    [MenuItem("Reset")]
    private static void Reset()
    {
        foreach (var old in AssetDatabase.FindAssets(""))
        {
            AssetDatabase.DeleteAsset(old);
        }

        System.Array.ForEach(Object.FindObjectsByType<GameObject>(default), Object.DestroyImmediate);
        var first = new GameObject("A", typeof(MeshRenderer), typeof(Light), typeof(EnemySpawner), typeof(ParticleSystem));
        new GameObject("Child").transform.parent = new GameObject("Last child").transform.parent = first.transform;
        new GameObject("B", typeof(Terrain), typeof(Tilemap));
        AssetDatabase.CreateAsset(new GameObject("T"), "Assets/T.prefab");
        AssetDatabase.CreateAsset(first.GetComponent<Renderer>().sharedMaterial = new Material(null) { name = "Grey" }, "Assets/Grey.mat");
        PrefabUtility.InstantiatePrefab(AssetDatabase.LoadAssetAtPath<GameObject>("Assets/T.prefab"));
        UnityEditor.SceneManagement.EditorSceneManager.SaveOpenScenes();
        Undo.ClearAll();
    }
}
