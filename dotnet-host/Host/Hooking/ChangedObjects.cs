using Microsoft.CodeAnalysis.Operations;

namespace Hybrid.Host.Hooking;

/// <summary>
/// Traces each write back to the recorded object that it changes. In <c>spawner.waves[0].count = 3</c> that is plain to
/// see. Where a part such as a list was first put in a variable, only its type is known, and so every object from which
/// the snippet reads a part of that type counts as changed.
/// </summary>
internal sealed class ChangedObjects(Compilation compilation, ApiEffects effects)
{
    private readonly HashSet<SyntaxNode> _accesses = [];
    private readonly HashSet<ITypeSymbol> _changedTypes = new(SymbolEqualityComparer.Default);
    private readonly List<IOperation> _reads = [];

    /// <summary>A field, property, item or method is used in a way that changes its owner.</summary>
    public void AddWrite(IOperation access) => Trace(access);

    /// <summary>A value is handed to something that changes it.</summary>
    public void AddChanged(IOperation value) => TraceValue(value);

    public void AddRead(IMemberReferenceOperation access) => _reads.Add(access);

    /// <summary>The member accesses whose receiver is to be recorded first.</summary>
    public IEnumerable<SyntaxNode> Accesses()
    {
        // The owner of a changed part may itself be a part.
        while (_reads.FindAll(read => ApiEffects.Holds(read.Type, IsChanged)) is [_, ..] found)
        {
            _reads.RemoveAll(found.ToHashSet().Contains);
            found.ForEach(AddWrite);
        }

        return _accesses;
    }

    private static IOperation? OwnerOf(IOperation access) => access switch
    {
        IMemberReferenceOperation member => member.Instance,
        IInvocationOperation call => call.Instance,
        IArrayElementReferenceOperation item => item.ArrayReference,
        _ => null,
    };

    /// <summary>Whether it is a variable that is only ever given what the snippet makes itself.</summary>
    private static bool IsOwn(IOperation value) => value is ILocalReferenceOperation { Local: var local }
        && local.DeclaringSyntaxReferences[0].GetSyntax() is VariableDeclaratorSyntax { Initializer.Value: var first } declaration
        && first is BaseObjectCreationExpressionSyntax or ArrayCreationExpressionSyntax or ImplicitArrayCreationExpressionSyntax
            or CollectionExpressionSyntax
        && declaration.FirstAncestorOrSelf<BlockSyntax>()?.DescendantNodes().OfType<AssignmentExpressionSyntax>()
            .Any(write => write.Left is IdentifierNameSyntax name && name.Identifier.ValueText == local.Name) == false;

    private bool IsChanged(ITypeSymbol type) => !effects.IsRecorded(type) && _changedTypes.Any(changed =>
        compilation.ClassifyCommonConversion(type, changed) is { IsIdentity: true } or { IsImplicit: true, IsReference: true });

    /// <summary>Returns whether the way back surely ends at a recorded object.</summary>
    private bool Trace(IOperation access)
    {
        if (OwnerOf(access) is not { Type: { } type } owner)
        {
            return false;
        }

        if (effects.IsRecorded(type) || type is { TypeKind: TypeKind.Interface } or { TypeKind: TypeKind.TypeParameter, IsReferenceType: true })
        {
            _accesses.Add(access.Syntax);
        }

        return effects.IsRecorded(type) || TraceValue(owner);
    }

    private bool TraceValue(IOperation value)
    {
        while (value is IConversionOperation { OperatorMethod: null } conversion)
        {
            value = conversion.Operand;
        }

        // A struct from a property is a copy, unless it is a handle to its owner, such as a particle system's modules.
        var copy = value.Type is { IsValueType: true, ContainingType: null };
        if (value is IFieldReferenceOperation or IArrayElementReferenceOperation || (value is IPropertyReferenceOperation && !copy))
        {
            if (Trace(value))
            {
                return true;
            }
        }

        if (!copy && value.Type is { } type && !IsOwn(value) && value is not IInstanceReferenceOperation)
        {
            _changedTypes.Add(type);
        }

        return false;
    }
}
