using Hybrid.Attach;
using Hybrid.ForUnity;
using UnityEditor;
using UnityEngine.SceneManagement;

public static class MyTools
{
    [InitializeOnLoadMethod]
    private static void Configure() => HybridEditor.Options.Allow.Add("DG.Tweening");

    [Tool("Count the scene's root objects.", Effect = Effect.Read)]
    public static int CountRoots() => SceneManager.GetActiveScene().GetRootGameObjects().Length;
}
