namespace Hybrid.Host.Policy;

/// <summary>What a snippet may use unless the owner says otherwise, in the notation of <see cref="RuleTable"/>.</summary>
internal static class DefaultRules
{
    /// <summary>Computation only: nothing that reaches outside the process, reflects, or outlives the run.</summary>
    public static readonly RuleTable Allowed = new(
    [
        .. Under("", "Tools Hybrid.Json Hybrid.JsonKind Hybrid.ToolException Hybrid.ToolRecord Hybrid.Scripting"),
        .. Under("System", """
            Object Void ValueType Enum Boolean Char SByte Byte Int16 UInt16 Int32 UInt32 Int64 UInt64 Int128
            UInt128 IntPtr UIntPtr Half Single Double Decimal String !String.Intern Array ArraySegment
            Nullable Tuple ValueTuple TupleExtensions Index Range Span ReadOnlySpan Memory ReadOnlyMemory
            MemoryExtensions Math MathF MidpointRounding Random Convert Base64FormattingOptions BitConverter
            HashCode Guid Version Uri UriKind UriBuilder Lazy TypeCode DateTime DateTimeKind DateTimeOffset
            DateOnly TimeOnly DayOfWeek TimeSpan StringComparer StringComparison StringSplitOptions
            CharEnumerator FormattableString Action Func Predicate Comparison Converter EventHandler
            EventArgs AsyncCallback IAsyncResult MulticastDelegate IDisposable IAsyncDisposable IComparable
            IEquatable ICloneable IConvertible IFormattable ISpanFormattable IFormatProvider IParsable
            IProgress IObservable IObserver FlagsAttribute ObsoleteAttribute SerializableAttribute
            RuntimeTypeHandle RuntimeFieldHandle GC.SuppressFinalize
            """),
        .. Under("System.Delegate", "Combine Remove op_Equality op_Inequality"),
        .. Under("System.Environment", "NewLine TickCount TickCount64 CurrentManagedThreadId ProcessorCount"),
        .. Under("System.Type", "Name FullName ToString Equals op_Equality op_Inequality GetTypeFromHandle Missing"),
        .. Under("System", "Reflection.MemberInfo.Name Diagnostics.Stopwatch Diagnostics.UnreachableException"),
        .. Under("System", """
            Collections Collections.Generic Collections.Concurrent Collections.Immutable Collections.Frozen
            Collections.ObjectModel Collections.Specialized Linq !Linq.Queryable !Linq.EnumerableQuery
            !Linq.EnumerableExecutor Numerics Globalization Text !Text.Encoding.RegisterProvider
            Text.RegularExpressions !Text.RegularExpressions.Regex.CacheSize
            !Text.RegularExpressions.Regex.CompileToAssembly !Text.RegularExpressions.RegexRunner
            """),
        .. Under("System.Globalization.CultureInfo", "!DefaultThreadCurrentCulture !DefaultThreadCurrentUICulture"),
        .. Under("System.Text.Json", """
            JsonDocument JsonDocumentOptions JsonElement JsonProperty JsonValueKind JsonException
            JsonSerializerOptions..ctor JsonSerializerOptions.WriteIndented
            JsonSerializerOptions.PropertyNameCaseInsensitive Nodes
            """),
        .. Under("System.IO", """
            StringReader StringWriter TextReader TextWriter IOException InvalidDataException
            FileNotFoundException Path.Combine Path.ChangeExtension Path.GetExtension Path.GetFileName
            Path.GetFileNameWithoutExtension Path.GetDirectoryName
            """),
        .. Under("System.Threading", """
            Tasks !Tasks.TaskScheduler !Tasks.ConcurrentExclusiveSchedulerPair Interlocked Volatile Monitor
            Lock SemaphoreSlim CancellationToken CancellationTokenSource..ctor CancellationTokenSource.Token
            CancellationTokenSource.Cancel CancellationTokenSource.CancelAfter
            CancellationTokenSource.Dispose CancellationTokenSource.IsCancellationRequested
            !CancellationToken.Register Timeout Thread.Sleep
            Thread.CurrentThread Thread.ManagedThreadId Tasks.Sources
            """),
        .. Under("System.Runtime.CompilerServices", """
            AsyncTaskMethodBuilder AsyncValueTaskMethodBuilder AsyncVoidMethodBuilder
            AsyncIteratorMethodBuilder IAsyncStateMachine INotifyCompletion ICriticalNotifyCompletion
            TaskAwaiter ValueTaskAwaiter YieldAwaitable ConfiguredTaskAwaitable ConfiguredValueTaskAwaitable
            ConfiguredCancelableAsyncEnumerable DefaultInterpolatedStringHandler FormattableStringFactory
            SwitchExpressionException ITuple IsExternalInit IsVolatile
            """),
        .. Under("System.Runtime", "ExceptionServices.ExceptionDispatchInfo"),
    ]);

    /// <summary>What the compiler calls on its own, but a snippet may not.</summary>
    public static readonly RuleTable CompilerHelpers = new(
    [
        .. Under("", "Hybrid.Runtime.Guard System.Activator.CreateInstance"),
        .. Under("System.Runtime.CompilerServices", """
            RuntimeHelpers Unsafe InlineArray2 InlineArray3 InlineArray4 InlineArray5 InlineArray6
            InlineArray7 InlineArray8 InlineArray9 InlineArray10 InlineArray11 InlineArray12 InlineArray13
            InlineArray14 InlineArray15 InlineArray16
            """),
        .. Under("System.Runtime.InteropServices", "MemoryMarshal CollectionsMarshal ImmutableCollectionsMarshal"),
    ]);

    /// <summary>All the helpers that matter are static, so a snippet cannot reach one without one of these names.</summary>
    public static readonly HashSet<string> HelperNames =
        ["Hybrid", "Activator", "RuntimeHelpers", "Unsafe", "MemoryMarshal", "CollectionsMarshal", "ImmutableCollectionsMarshal"];

    public static readonly RuleTable Dynamic = new(
    [
        .. Under("", """
            Microsoft.CSharp.RuntimeBinder System.Runtime.CompilerServices.CallSite
            System.Runtime.CompilerServices.CallSiteBinder System.Linq.Expressions.ExpressionType
            System.Dynamic.ExpandoObject
            """),
    ]);

    /// <summary>Why the rest is refused. Only a refusal needs these, so they are made on demand.</summary>
    public static RuleTable Reasons => new(
    [
        .. Because("a snippet has no access to files, except through the tools", "IO.* Xml.*"),
        .. Because("a snippet has no access to the network, except through the tools", "Net.*"),
        .. Because("a snippet may not start or end programs, or read their environment", "Diagnostics.Process* Environment AppDomain"),
        .. Because("reflection would get round the list of what snippets may use", """
            Reflection.* Type Activator Delegate Exception Linq.Expressions.* Linq.Queryable
            """),
        .. Because("it could keep running after the script has ended; use tasks and await", "Threading.* Timers.*"),
        .. Because("it can write anywhere in memory", "Runtime.InteropServices.* Runtime.CompilerServices.Unsafe"),
    ]);

    private static IEnumerable<Rule> Because(string reason, string names) =>
        Under("System", names).Select(name => new Rule(RuleKind.Refuse, name, reason));

    private static IEnumerable<string> Under(string parent, string names) =>
        from name in names.Split((char[])[' ', '\r', '\n'], StringSplitOptions.RemoveEmptyEntries)
        select (name[0] == '!' ? "!" : "") + $"{parent}.{name.TrimStart('!')}".TrimStart('.');
}
