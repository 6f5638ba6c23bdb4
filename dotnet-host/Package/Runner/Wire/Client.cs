#nullable enable
using System;
using System.IO;
using System.Net.Sockets;

namespace Hybrid.Attach
{
    /// <summary>One connection. Its thread only reads and queues, so a stop gets through while the main thread is busy.</summary>
    internal sealed class Client
    {
        private const int MostFrameBytes = 64 << 20;

        private readonly Channel _channel;
        private SnippetRequest? _snippet;
        private CallRequest? _call;
        private volatile bool _trusted;
        private volatile bool _gone;

        public Client(RunnerState state, Channel channel) => (State, _channel) = (state, channel);

        public RunnerState State { get; }

        public bool Trusted => _trusted;

        public bool Gone => _gone;

        private bool Taken => State.Lock.Holder is Client holder && holder != this;

        public void Send(Frame frame) => _channel.Send(frame);

        public void Drop() => _channel.Close();

        public void Dismiss(bool rolledBack)
        {
            if (_trusted)
            {
                Send(new Frame("closing") { Header = { ["rolled_back"] = rolledBack } });
            }

            Drop();
        }

        /// <summary>Reads until the connection ends, in whatever way, and then leaves nothing of the client's behind.</summary>
        public void Serve(string secret)
        {
            try
            {
                var proof = Handshake.Perform(_channel, secret);
                _trusted = true;
                _channel.Expect(State.Options.LongestSilence);
                Send(Announcement.Welcome(State, proof));
                while (true)
                {
                    Handle(_channel.Receive(MostFrameBytes));
                    State.WakeForWork();
                }
            }
            catch (Exception exception) when (exception is SocketException or EndOfStreamException or ObjectDisposedException)
            {
                // The usual ways to go.
            }
            catch (Exception exception)
            {
                Send(new Frame("refused", body: exception.Message));
            }

            Leave();
        }

        private void Leave()
        {
            _gone = true;
            Drop();
            if (_trusted)
            {
                State.Queue.RemoveAll(this);
                _snippet?.Run.Stop();
                State.Queue.Add(new EndRequest(this, 0, commit: false));
                State.WakeForWork();
            }
        }

        private void Handle(Frame frame)
        {
            var run = _snippet?.Id == frame.Id ? _snippet.Run : null;
            switch (frame.Type)
            {
                case "call":
                    Call(_call = new CallRequest(this, frame));
                    break;
                case "bindings":
                    SnippetLoader.AddBindings(frame.Text("name"), Convert.FromBase64String(frame.Body), State.Options.LoadAssembly);
                    break;
                case "run":
                    State.Queue.Add(_snippet = new SnippetRequest(this, frame));
                    break;
                case "reply":
                    run?.Reply((int)frame.Header["call"], frame.Body);
                    break;
                case "refuse":
                    run?.Refuse((int)frame.Header["call"], frame.Text("kind"), frame.Body, frame.Text("tool"));
                    break;
                case "commit" or "rollback":
                    State.Queue.Add(new EndRequest(this, frame.Id, commit: frame.Type == "commit"));
                    break;
                case "stop":
                    Withdraw(frame.Id);
                    run?.Stop();
                    (_call?.Id == frame.Id ? _call : null)?.Stop();
                    break;
                case "check" when State.Idle.TotalSeconds >= (double?)frame.Header.GetValueOrDefault("stall_seconds"):
                    Withdraw(frame.Id);
                    break;
                case "check":
                    var waits = State.Queue.Has(request => request.Client == this && request.Id == frame.Id);
                    Send(new Frame("checked", frame.Id) { Header = { ["taken"] = waits && Taken } });
                    break;
                case "ping":
                    Send(new Frame("pong"));
                    break;
                default:
                    throw new InvalidDataException("The frame is of no known type.");
            }
        }

        /// <summary>While a snippet has the main thread, it serves the call as it waits for the answer.</summary>
        private void Call(Request call)
        {
            State.Queue.Add(call);
            _snippet?.Run.TryPost(() => State.Queue.Remove(request => request == call)?.Serve());
        }

        /// <summary>If the request has not started, says what it was waiting for, and sees to it that it never does.</summary>
        private void Withdraw(long id)
        {
            bool IsMeant(Request request) => request.Client == this && request.Id == id;

            if (State.Queue.Remove(request => IsMeant(request) && !request.Binding) != null || State.Queue.Has(IsMeant))
            {
                Send(new Frame("withdrawn", id) { Header = { ["idle_seconds"] = State.Idle.TotalSeconds, ["taken"] = Taken } });
            }
        }
    }
}
