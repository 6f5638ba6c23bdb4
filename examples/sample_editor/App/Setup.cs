#nullable enable
using Hybrid.Attach;
using Sample.Engine;

namespace Sample
{
    /// <summary>What this editor tells the runner about itself.</summary>
    internal static class Setup
    {
        public static RunnerOptions Options(string projectDir, Commands user)
        {
            var undo = new UndoStep();
            var options = new RunnerOptions("Sample editor", projectDir)
            {
                Namespaces = { "Sample.Engine" },
                Transaction = undo,
                Recorder = undo,
                LastEdit = () => Undo.Edits,
                Allow = { "undoable Sample.Engine.Scene.Create", "irreversible Sample.Engine.Assets" },
                Interceptors =
                {
                    ["Sample.Engine.Scene.DestroyImmediate"] = call =>
                    {
                        Scene.Destroy((SceneObject)call.Arguments[0]!);
                        return null;
                    },
                },
                RefuseChange = _ => user.Activity is null ? null : $"The sample editor is {user.Activity}, and takes no changes until that ends.",
                Describe = value => value is SceneObject live ? new ObjectInfo(live) : null,
                Wake = user.Wake,
                Instructions = "Scene.Objects lists SceneObjects, with Name, Tag, Prefab, Position, Rotation and Scale. "
                    + "Changes are recorded for undo, so Undo.Record(obj) is not needed. Assets.Write(name, text) cannot be undone.",
            };
            options.ToolClasses.AddRange(typeof(Setup).Assembly.GetTypes());
            return options;
        }

        public static SelfTest SelfTest(RunnerOptions options)
        {
            var test = new SelfTest(options);
            test.CheckAttach();
            test.CheckUndo(() => options.Recorder!.Created(new SceneObject("cube")), () => SceneFile.Contents().ToJsonString(), Undo.UndoLastStep);
            return test;
        }
    }
}
