namespace Hybrid.Host.Policy;

internal enum RuleKind
{
    Allow,
    Refuse,

    /// <summary>A call leaves the application's objects and files alone.</summary>
    Read,

    /// <summary>A call changes only the objects that it is given, so recording those first makes it undoable.</summary>
    Undoable,

    /// <summary>A call has to pass the dispatcher's gate.</summary>
    Irreversible,

    /// <summary>A call is handed to the application, which decides how to make it.</summary>
    Intercepted,

    /// <summary>The name is the base type of the objects that the application can record for undo.</summary>
    Records,
}
