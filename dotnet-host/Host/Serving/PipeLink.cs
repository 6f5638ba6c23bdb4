using System.Threading;

namespace Hybrid.Host.Serving;

/// <summary>
/// Carries one run after another over the pipe to the parent. The numbers are those of protos/run.proto. Waking a
/// thread would be most of a call's cost, so the snippet's thread sends a call and reads the reply itself. The
/// listener reads only for overlapped calls, and for a stop while the snippet makes no calls.
/// </summary>
public sealed class PipeLink(long incoming, long outgoing) : IRunLink
{
    private const int QuietMilliseconds = 20;

    private readonly FramedPipe _pipe = new(incoming, outgoing);
    private readonly object _reading = new();
    private readonly AutoResetEvent _needed = new(false);
    private volatile Served? _served;
    private int _begun;
    private volatile int _calls;

    public void Listen() => new Thread(ReadWhenNobodyElseDoes) { IsBackground = true, Name = "listener" }.Start();

    /// <summary>Names the run that the dispatcher's next messages are for. It comes before all else.</summary>
    public void Serve(SnippetRun run) => _served = new Served(run, (_served?.Number ?? 0) + 1);

    public void Started() => Send(1, new ProtoWriter());

    public void Output(string text) => Send(2, new ProtoWriter().Add(1, text));

    public void Call(int id, string tool, string argumentsJson, int line, bool overlap)
    {
        var served = _served!;
        _calls++;
        var call = new ProtoWriter().Add(1, id).Add(2, tool).Add(3, argumentsJson).Add(4, line).Add(5, overlap);
        if (overlap || served.Entrusted > 0 || !Monitor.TryEnter(_reading))
        {
            Interlocked.Increment(ref served.Entrusted);
            Send(3, call);
            _needed.Set();
            return;
        }

        try
        {
            Send(3, call);
            Action? delivery = null;
            while (delivery is null && served.Run is not null)
            {
                delivery = Read();
            }

            delivery?.Invoke();
        }
        finally
        {
            Monitor.Exit(_reading);
        }
    }

    public void Finished(Outcome outcome)
    {
        _served!.Run = null;
        var finished = new ProtoWriter()
            .Add(1, outcome.ValueJson).Add(2, outcome.StateJson).Add(4, outcome.Preview).Add(5, outcome.Unparsed);
        if (outcome.Failure is { } failure)
        {
            var fields = new ProtoWriter().Add(1, failure.Kind).Add(2, failure.Message).Add(3, failure.Line).Add(4, failure.Tool);
            Array.ForEach(failure.Trace, line => fields.Add(5, line));
            finished.Add(3, fields);
        }

        Array.ForEach(outcome.Notes, note => finished.Add(6, note));
        Send(4, finished);
    }

    private void Send(int field, ProtoWriter message) => _pipe.Send(new ProtoWriter().Add(field, message));

    private void ReadWhenNobodyElseDoes()
    {
        while (true)
        {
            var seen = _calls;
            if (_served is { Entrusted: > 0 } || (!_needed.WaitOne(QuietMilliseconds) && _calls == seen))
            {
                ReadAndDeliver();
            }
        }
    }

    private void ReadAndDeliver()
    {
        Action? delivery;
        lock (_reading)
        {
            delivery = Read();
        }

        delivery?.Invoke(); // after letting go, so that the snippet can read its next reply itself
    }

    /// <summary>Reads one message. Returns what it asks of the present run, if anything.</summary>
    private Action? Read()
    {
        var down = new ProtoReader(_pipe.Receive());
        if (down.Has(1))
        {
            _begun++;
            return null;
        }

        if (_served is not { Run: { } run } served || served.Number != _begun)
        {
            return null;
        }

        if (!down.Has(2))
        {
            served.Run = null;
            return run.Stop;
        }

        if (served.Entrusted > 0)
        {
            Interlocked.Decrement(ref served.Entrusted);
        }

        var reply = down.Message(2);
        var id = reply.Number(1);
        if (reply.Has(3))
        {
            var failure = reply.Message(3);
            var (kind, message, tool) = (failure.Text(1), failure.Text(2), failure.Text(4));
            return () => run.Refuse(id, kind, message, tool);
        }

        var value = reply.Text(2);
        return () => run.Reply(id, value);
    }

    /// <summary>A run, and its place among all those that this link has served.</summary>
    private sealed class Served(SnippetRun run, int number)
    {
        public readonly int Number = number;

        /// <summary>Null once it has been stopped or has finished, when no reply is to be waited for.</summary>
        public volatile SnippetRun? Run = run;

        /// <summary>How many replies the listener is to read.</summary>
        public volatile int Entrusted;
    }
}
