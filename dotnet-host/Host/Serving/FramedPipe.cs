using System.Buffers.Binary;
using System.Diagnostics;
using System.IO;
using Microsoft.Win32.SafeHandles;

namespace Hybrid.Host.Serving;

/// <summary>
/// The other end of hybrid/remote/pipe.py. One thread at a time may send, and one may receive.
/// Once the parent is gone, either ends the process.
/// </summary>
internal sealed class FramedPipe(long incoming, long outgoing)
{
    private const int HeaderBytes = 4;
    private const int ChunkBytes = 1 << 16;

    private readonly FileStream _incoming = Open(incoming, FileAccess.Read);
    private readonly FileStream _outgoing = Open(outgoing, FileAccess.Write);
    private byte[] _buffer = new byte[ChunkBytes];
    private int _start;
    private int _end;

    public void Send(ProtoWriter message)
    {
        var frame = new byte[HeaderBytes + message.Bytes.Length];
        BinaryPrimitives.WriteInt32BigEndian(frame, message.Bytes.Length);
        message.Bytes.CopyTo(frame.AsSpan(HeaderBytes));
        try
        {
            _outgoing.Write(frame);
        }
        catch (IOException)
        {
            Process.GetCurrentProcess().Kill();
        }
    }

    /// <summary>The message is valid until the next call. If memory runs out, it is left for that call.</summary>
    public ReadOnlySpan<byte> Receive()
    {
        Fill(HeaderBytes);
        var length = BinaryPrimitives.ReadInt32BigEndian(_buffer.AsSpan(_start));
        Fill(HeaderBytes + length);
        var message = _buffer.AsSpan(_start + HeaderBytes, length);
        _start += HeaderBytes + length;
        return message;
    }

    private static FileStream Open(long handle, FileAccess access) =>
        new(new SafeFileHandle((nint)handle, ownsHandle: false), access, bufferSize: 0);

    private void Fill(int bytes)
    {
        if (_end - _start >= bytes)
        {
            return;
        }

        // A large message gets a buffer of its own, which is let go with the next small one.
        var size = Math.Max(bytes, ChunkBytes);
        var buffer = size == _buffer.Length ? _buffer : new byte[size];
        _buffer.AsSpan(_start.._end).CopyTo(buffer);
        (_buffer, _start, _end) = (buffer, 0, _end - _start);
        while (_end < bytes)
        {
            var count = _incoming.Read(_buffer.AsSpan(_end));
            if (count == 0)
            {
                Process.GetCurrentProcess().Kill();
            }

            _end += count;
        }
    }
}
