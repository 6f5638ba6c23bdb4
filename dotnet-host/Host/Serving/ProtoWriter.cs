using System.Buffers;
using System.Text;

namespace Hybrid.Host.Serving;

/// <summary>Writes the two kinds of protobuf field that protos/run.proto has. The SDK has no library for it.</summary>
internal sealed class ProtoWriter
{
    private const int NumberKind = 0;
    private const int BytesKind = 2;

    private readonly ArrayBufferWriter<byte> _written = new();

    public ReadOnlySpan<byte> Bytes => _written.WrittenSpan;

    public ProtoWriter Add(int field, int number) => Varint((field << 3) | NumberKind).Varint(number);

    public ProtoWriter Add(int field, bool flag) => Add(field, flag ? 1 : 0);

    /// <summary>A lone surrogate becomes the replacement character.</summary>
    public ProtoWriter Add(int field, string text) => Add(field, Encoding.UTF8.GetBytes(text));

    public ProtoWriter Add(int field, ProtoWriter message) => Add(field, message.Bytes);

    private ProtoWriter Add(int field, ReadOnlySpan<byte> bytes)
    {
        Varint((field << 3) | BytesKind).Varint(bytes.Length)._written.Write(bytes);
        return this;
    }

    private ProtoWriter Varint(int number)
    {
        var bytes = _written.GetSpan(5);
        var (count, rest) = (0, (uint)number);
        for (; rest >= 0x80; rest >>= 7)
        {
            bytes[count++] = (byte)(rest | 0x80);
        }

        bytes[count++] = (byte)rest;
        _written.Advance(count);
        return this;
    }
}
