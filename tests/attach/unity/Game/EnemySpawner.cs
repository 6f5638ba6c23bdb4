// A project's own scripts.
using System.Collections.Generic;
using UnityEngine;

public interface IDamageable
{
    void Hit(int points);
}

public class Wave
{
    public int size;
    public List<string> kinds = new List<string>();
}

public class EnemySpawner : MonoBehaviour, IDamageable
{
    public int count = 3;
    public Vector3 offset;
    public Wave boss = new Wave();
    public Wave[] waves = { new Wave() };
    public List<Vector3> points = new List<Vector3>();

    public void Hit(int points) => count -= points;
}

namespace MyGame.Levels
{
    public class LevelData : ScriptableObject
    {
        public int width;
    }

    public static class Layout
    {
        public static int Seed;

        public static float Spacing(int count) => count * 2;

        public static void Raise(this Transform target, float by = 1.5f) => target.position += Vector3.up * by;

        public static void Rebuild() => Seed++;
    }
}
