using System.Text;

namespace Hybrid.Host.Serving;

/// <summary>Reads what <see cref="ProtoWriter"/> writes. A field that is absent reads as zero, or as empty.</summary>
internal readonly ref struct ProtoReader(ReadOnlySpan<byte> message)
{
    private readonly ReadOnlySpan<byte> _message = message;

    public bool Has(int field) => Find(field, out _, out _);

    public int Number(int field) => Find(field, out var number, out _) ? number : 0;

    public string Text(int field) => Encoding.UTF8.GetString(Message(field)._message);

    public ProtoReader Message(int field) => Find(field, out var length, out var at) ? new(_message.Slice(at, length)) : default;

    /// <summary>After a field's tag comes a number: its value, or the length of the bytes that follow it.</summary>
    private bool Find(int field, out int number, out int at)
    {
        for ((number, at) = (0, 0); at < _message.Length;)
        {
            var tag = Varint(ref at);
            number = Varint(ref at);
            if (tag >> 3 == field)
            {
                return true;
            }

            at += (tag & 7) == 0 ? 0 : number;
        }

        return false;
    }

    private int Varint(ref int at)
    {
        var (number, shift) = (0, 0);
        for (; _message[at] >= 0x80; shift += 7)
        {
            number |= (_message[at++] & 0x7F) << shift;
        }

        return number | (_message[at++] << shift);
    }
}
