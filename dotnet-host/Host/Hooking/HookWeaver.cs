using System.Text.RegularExpressions;
using Hybrid.Host.Compiling;
using Hybrid.Host.Policy;
using Microsoft.CodeAnalysis.Operations;

namespace Hybrid.Host.Hooking;

/// <summary>
/// Rewrites a snippet so that the runner hears of each change to the application before it is made. Unlike the guards,
/// this works on the source, since it needs the types of receivers and the values of arguments.
/// </summary>
internal sealed class HookWeaver
{
    private static readonly Regex s_changesCollection =
        new("^(Add|TryAdd|Insert|Remove|Clear|Sort|Reverse|Push|Pop|Enqueue|Dequeue|Fill|Copy$|SetValue)|(Union|Except|Intersect)With$");

    private readonly ApiEffects _effects;
    private readonly ChangedObjects _changed;
    private readonly Wrappers _wrappers = new();
    private readonly Dictionary<SyntaxTree, SourceEdits> _edits;

    private HookWeaver(Compilation compilation, SyntaxTree[] trees, ApiEffects effects) =>
        (_effects, _changed, _edits) = (effects, new(compilation, effects), trees.ToDictionary(tree => tree, tree => new SourceEdits(tree)));

    /// <summary>The trees to compile in place of these, or null if the snippet changes nothing.</summary>
    /// <exception cref="RefusedException">The snippet makes a change that could not be hooked.</exception>
    public static SyntaxTree[]? Weave(Compilation compilation, SyntaxTree[] trees, ApiEffects effects)
    {
        var weaver = new HookWeaver(compilation, trees, effects);
        foreach (var tree in trees)
        {
            var model = compilation.GetSemanticModel(tree);
            foreach (var node in tree.GetRoot().DescendantNodes(Runs).OfType<ExpressionSyntax>())
            {
                if (model.GetOperation(node) is { } operation && operation.Syntax == node)
                {
                    weaver.Visit(operation);
                }
            }
        }

        foreach (var access in weaver._changed.Accesses())
        {
            weaver.RecordReceiver(access);
        }

        return weaver._edits.Values.Any(edits => edits.Changed)
            ? [.. weaver._edits.Values.Select(edits => edits.Apply()), SourceEdits.Parse(weaver._wrappers.Source, "wrappers")]
            : null;
    }

    private static bool Runs(SyntaxNode node) => node is not (AttributeSyntax or UsingDirectiveSyntax
        or InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } });

    private static bool IsWritten(IOperation variable) => variable.Parent switch
    {
        IAssignmentOperation write => write.Target == variable,
        IIncrementOrDecrementOperation => true,
        IArgumentOperation argument => argument.Parameter?.RefKind is RefKind.Ref or RefKind.Out,
        ITupleOperation tuple => IsWritten(tuple),
        _ => false,
    };

    private static SimpleNameSyntax? NameIn(SyntaxNode access) => access switch
    {
        MemberAccessExpressionSyntax member => member.Name,
        MemberBindingExpressionSyntax binding => binding.Name,
        _ => access as SimpleNameSyntax,
    };

    private static RefusedException Refusal(SyntaxNode node, string message) =>
        new(new Failure("policy", message, node.GetLocation().GetLineSpan().StartLinePosition.Line + 1));

    private void Visit(IOperation operation)
    {
        switch (operation)
        {
            case IInvocationOperation { Syntax: InvocationExpressionSyntax syntax } call:
                VisitMethod(call, call.TargetMethod, syntax.Expression);
                break;
            case IMethodReferenceOperation group:
                VisitMethod(group, group.Method, group.Syntax);
                break;
            case IObjectCreationOperation { Constructor: { } constructor, Syntax: BaseObjectCreationExpressionSyntax syntax }:
                VisitCreation(constructor, syntax);
                break;
            case IEventReferenceOperation { Event.IsStatic: true } subscribed when _effects.OfStaticWrite(subscribed.Event) != RuleKind.Read:
                throw Refusal(operation.Syntax, $"A handler of {ApiName.Of(subscribed.Event)} would run after the script has ended, outside its undo step. "
                    + $"Do the work now. The owner can allow it with --csharp-allow \"read {ApiName.Of(subscribed.Event)}\".");
            case IMemberReferenceOperation variable and (IFieldReferenceOperation or IPropertyReferenceOperation):
                VisitVariable(variable);
                break;
            case IArrayElementReferenceOperation item when IsWritten(item):
                _changed.AddWrite(item);
                break;
        }
    }

    private void VisitMethod(IOperation use, IMethodSymbol called, SyntaxNode access)
    {
        var method = (called.ReducedFrom ?? called).ConstructedFrom;
        var effect = _effects.OfCall(method);
        if (effect == RuleKind.Read)
        {
            if (!ApiEffects.IsApplications(method) && s_changesCollection.IsMatch(method.Name))
            {
                VisitCollectionChange(use, method);
            }
        }
        else if (!method.IsStatic && (effect == RuleKind.Undoable || method.ContainingType.IsValueType))
        {
            _changed.AddWrite(use);
        }
        else if (NameIn(access) is { } name)
        {
            var wrapper = _wrappers.OfMethod(method, effect);
            var hasReceiver = !method.IsStatic || use.SemanticModel!.GetSymbolInfo(name).Symbol is IMethodSymbol { ReducedFrom: not null };
            var (start, prefix) = !hasReceiver ? (access.SpanStart, Wrappers.Class + ".") : (name.SpanStart, access == name ? "this." : "");
            _edits[access.SyntaxTree].Replace(TextSpan.FromBounds(start, name.Identifier.Span.End), prefix + wrapper);
        }
    }

    private void VisitCollectionChange(IOperation use, IMethodSymbol method)
    {
        if (method is { IsStatic: true, ContainingType.SpecialType: SpecialType.System_Array } && use is IInvocationOperation call)
        {
            call.Arguments.ToList().ForEach(argument => _changed.AddChanged(argument.Value));
        }
        else if (method.ContainingType.SpecialType != SpecialType.System_String)
        {
            _changed.AddWrite(use);
        }
    }

    private void VisitCreation(IMethodSymbol constructor, BaseObjectCreationExpressionSyntax creation)
    {
        var edits = _edits[creation.SyntaxTree];
        if (_effects.OfConstructor(constructor) is var effect and not RuleKind.Read)
        {
            var end = creation.ArgumentList?.SpanStart ?? creation.Span.End;
            edits.Replace(TextSpan.FromBounds(creation.SpanStart, end), $"{Wrappers.Class}.{_wrappers.OfMethod(constructor, effect)}");
        }
        else if (_effects.IsRecorded(constructor.ContainingType))
        {
            edits.Wrap(creation, $"{Wrappers.Class}.__Created<{Wrappers.Spell(constructor.ContainingType)}>(", ")");
        }
    }

    private void VisitVariable(IMemberReferenceOperation variable)
    {
        var (member, access) = (variable.Member, variable.Syntax);
        var effect = member.IsStatic ? _effects.OfStaticWrite(member) : _effects.Declared(member);
        if (!IsWritten(variable))
        {
            // Some getters change their object, and a rule says so.
            (effect == RuleKind.Undoable ? _changed.AddWrite : (Action<IMemberReferenceOperation>)_changed.AddRead)(variable);
        }
        else if (effect is RuleKind.Read)
        {
            return;
        }
        else if (member.IsStatic)
        {
            _edits[access.SyntaxTree].Replace(access.Span, $"{Wrappers.Class}.{_wrappers.OfVariable(member, variable.Type!, effect!.Value)}().Value");
        }
        else if (effect is RuleKind.Irreversible or RuleKind.Intercepted && NameIn(access) is { } name && name != access)
        {
            _edits[access.SyntaxTree].Replace(name.Span, $"{_wrappers.OfVariable(member, variable.Type!, effect.Value)}().Value");
        }
        else if (effect is RuleKind.Irreversible)
        {
            throw Refusal(access, $"{ApiName.Of(member)} cannot be undone, so it needs a statement of its own, with its object before a dot.");
        }
        else
        {
            _changed.AddWrite(variable);
        }
    }

    /// <summary>An extension method fits everywhere, even after <c>?.</c>. With no receiver written, the object is a new one or the snippet's own.</summary>
    private void RecordReceiver(SyntaxNode access)
    {
        int? position = ((access as InvocationExpressionSyntax)?.Expression ?? access) switch
        {
            MemberAccessExpressionSyntax { Expression: not BaseExpressionSyntax } member => member.Expression.Span.End,
            ElementAccessExpressionSyntax { Expression: not BaseExpressionSyntax } item => item.Expression.Span.End,
            var binding and (MemberBindingExpressionSyntax or ElementBindingExpressionSyntax) => binding.SpanStart,
            _ => null,
        };
        if (position is { } at)
        {
            _edits[access.SyntaxTree].Insert(at, ".__Changing()");
        }
    }
}
