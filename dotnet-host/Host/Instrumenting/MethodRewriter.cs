using System.Buffers.Binary;
using System.IO;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Hybrid.Host.Instrumenting;

/// <summary>Copies one method's IL, adding the calls to <see cref="Guard"/>.</summary>
internal sealed class MethodRewriter(MethodBodyBlock body, GuardTokens tokens, Func<int, int> lineAt)
{
    private readonly BinaryWriter _code = new(new MemoryStream());
    private readonly Dictionary<int, int> _moved = [];
    private readonly Dictionary<int, int> _filteredHandlers = [];
    private readonly Dictionary<int, int> _nested = [];
    private readonly List<(int At, int From, int Target)> _jumps = [];

    private int Position => (int)_code.BaseStream.Position;

    /// <summary>Where the instruction at an old offset, with what was put before it, now starts.</summary>
    public int Moved(int offset) => _moved[offset];

    public void WriteTo(BinaryWriter output)
    {
        var code = Rewrite();
        var regions = body.ExceptionRegions;

        // The fat header and the fat exception table of ECMA-335, II.25.4.
        output.Write((ushort)(0x3003 | (regions.IsEmpty ? 0 : 0x08) | (body.LocalVariablesInitialized ? 0x10 : 0)));
        output.Write((ushort)(body.MaxStack + 2));
        output.Write(code.Length);
        output.Write(body.LocalSignature.IsNil ? 0 : MetadataTokens.GetToken(body.LocalSignature));
        output.Write(code);
        output.Write(new byte[-code.Length & 3]);
        if (!regions.IsEmpty)
        {
            output.Write(0x41 | ((4 + (24 * regions.Length)) << 8));
            foreach (var field in regions.SelectMany(Clause))
            {
                output.Write(field);
            }
        }
    }

    /// <summary>A loop or a try block at the very start of a finally block lies past that block's check.</summary>
    private int Inside(int offset) => _nested.GetValueOrDefault(offset, Moved(offset));

    private int[] Clause(ExceptionRegion region)
    {
        var filtered = _filteredHandlers.TryGetValue(region.HandlerOffset, out var handler);
        handler = filtered ? handler : Moved(region.HandlerOffset);
        var filterOrType = region.Kind switch
        {
            ExceptionRegionKind.Catch when filtered => Moved(region.HandlerOffset),
            ExceptionRegionKind.Catch => MetadataTokens.GetToken(region.CatchType),
            ExceptionRegionKind.Filter => Moved(region.FilterOffset),
            _ => 0,
        };
        var start = Inside(region.TryOffset);
        return
        [
            (int)(filtered ? ExceptionRegionKind.Filter : region.Kind),
            start,
            Moved(region.TryOffset + region.TryLength) - start,
            handler,
            Moved(region.HandlerOffset + region.HandlerLength) - handler,
            filterOrType,
        ];
    }

    private byte[] Rewrite()
    {
        var il = body.GetILBytes()!;
        var instructions = Instruction.ReadAll(il);

        // An async method's own handler must go on catching, or a stop would escape into the thread pool.
        var failures = instructions.FindAll(instruction => tokens.TaskFailures.Contains(instruction.Token));
        var catches = body.ExceptionRegions
            .Where(region => region.Kind == ExceptionRegionKind.Catch
                && !failures.Exists(call =>
                    call.Offset >= region.HandlerOffset && call.Offset < region.HandlerOffset + region.HandlerLength))
            .ToDictionary(region => region.HandlerOffset, region => MetadataTokens.GetToken(region.CatchType));
        var cleanups = body.ExceptionRegions
            .Where(region => region.Kind is ExceptionRegionKind.Finally or ExceptionRegionKind.Fault)
            .Select(region => region.HandlerOffset)
            .ToHashSet();

        Emit(ILOpCode.Ldc_i4_1, ILOpCode.Localloc, ILOpCode.Conv_u8);
        Call(nameof(Guard.Enter));
        foreach (var instruction in instructions)
        {
            _moved[instruction.Offset] = Position;
            if (catches.TryGetValue(instruction.Offset, out var caught))
            {
                AddFilter(instruction.Offset, caught);
            }

            if (cleanups.Contains(instruction.Offset))
            {
                Call(nameof(Guard.CleansUp));
                Emit(ILOpCode.Brtrue_s);
                _code.Write((byte)1);
                Emit(ILOpCode.Endfinally);
                _nested[instruction.Offset] = Position;
            }

            AddChecks(instruction);
            Copy(instruction, il);
        }

        _moved[il.Length] = Position;
        var code = ((MemoryStream)_code.BaseStream).ToArray();
        foreach (var (at, from, target) in _jumps)
        {
            BinaryPrimitives.WriteInt32LittleEndian(code.AsSpan(at), Inside(target) - from);
        }

        return code;
    }

    /// <summary>Turns <c>catch (T)</c> into a filter, which lets the exception pass once the run has ended.</summary>
    private void AddFilter(int handler, int type)
    {
        Emit(ILOpCode.Isinst);
        _code.Write(type);
        Emit(ILOpCode.Ldnull, ILOpCode.Cgt_un);
        Call(nameof(Guard.Handles));
        Emit(ILOpCode.Endfilter);
        _filteredHandlers[handler] = Position;
        Emit(ILOpCode.Castclass);
        _code.Write(type);
    }

    private void AddChecks(Instruction instruction)
    {
        if (Array.Exists(instruction.Targets, target => target <= instruction.Offset)
            || (instruction.Code == ILOpCode.Call && tokens.Awaits.Contains(instruction.Token)))
        {
            Call(nameof(Guard.Tick));
        }
        else if (instruction.Code == ILOpCode.Endfilter)
        {
            Call(nameof(Guard.Handles));
        }
        else if (tokens.Tools.Contains(instruction.Token))
        {
            Emit(ILOpCode.Ldc_i4);
            _code.Write(lineAt(instruction.Offset));
            Call(nameof(Guard.At));
        }
    }

    private void Copy(Instruction instruction, byte[] il)
    {
        if (instruction.Targets.Length == 0)
        {
            _code.Write(il, instruction.Offset, instruction.Length);
            return;
        }

        Emit(instruction.Code == ILOpCode.Switch ? ILOpCode.Switch : instruction.Code.GetLongBranch());
        if (instruction.Code == ILOpCode.Switch)
        {
            _code.Write(instruction.Targets.Length);
        }

        var end = Position + (4 * instruction.Targets.Length);
        foreach (var target in instruction.Targets)
        {
            _jumps.Add((Position, end, target));
            _code.Write(0);
        }
    }

    private void Call(string guard)
    {
        Emit(ILOpCode.Call);
        _code.Write(tokens.Guard(guard));
    }

    private void Emit(params ILOpCode[] codes)
    {
        foreach (var code in codes)
        {
            if ((int)code > 0xFF)
            {
                _code.Write((byte)0xFE);
            }

            _code.Write((byte)code);
        }
    }
}
