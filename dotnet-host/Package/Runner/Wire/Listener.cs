#nullable enable
using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Hybrid.Attach
{
    /// <summary>Accepts connections on loopback, and gives each a thread.</summary>
    internal sealed class Listener
    {
        private const int MostStrangers = 16;
        private const int PollMicroseconds = 100_000;

        private readonly Socket _socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        private readonly string _secret = Handshake.NewToken();
        private readonly List<Client> _clients = new List<Client>();
        private readonly RunnerState _state;
        private readonly EndpointFile _file;
        private volatile bool _closed;

        public Listener(RunnerState state)
        {
            _state = state;
            try
            {
                _socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
                _socket.Listen(MostStrangers);
                _file = new EndpointFile(state.Options.ProjectDir, ((IPEndPoint)_socket.LocalEndPoint!).Port, _secret);
            }
            catch
            {
                _socket.Close();
                throw;
            }

            StartThread(Listen);
        }

        /// <summary>Tells the clients that whatever is unanswered has not started, and never will.</summary>
        public void Close(bool rolledBack)
        {
            _file.Remove();
            lock (_clients)
            {
                _closed = true;
                _socket.Close();
                _clients.ForEach(client => client.Dismiss(rolledBack));
            }
        }

        private static void StartThread(ThreadStart work) => new Thread(work) { IsBackground = true, Name = "Hybrid" }.Start();

        private void Listen()
        {
            while (!_closed)
            {
                try
                {
                    // A thread that is blocked in Accept can hold up a reload of Mono's domain.
                    if (_socket.Poll(PollMicroseconds, SelectMode.SelectRead))
                    {
                        Admit(new Client(_state, new Channel(_socket.Accept())));
                    }
                }
                catch (Exception exception) when (exception is SocketException or ObjectDisposedException)
                {
                    Thread.Sleep(PollMicroseconds / 1000);
                }
            }
        }

        private void Admit(Client client)
        {
            lock (_clients)
            {
                if (_closed)
                {
                    client.Drop();
                    return;
                }

                // The oldest stranger goes, so that idle connections cannot lock the owner out.
                _clients.RemoveAll(known => known.Gone);
                var strangers = _clients.FindAll(known => !known.Trusted);
                if (strangers.Count >= MostStrangers && _clients.Remove(strangers[0]))
                {
                    strangers[0].Drop();
                }

                _clients.Add(client);
                StartThread(() => client.Serve(_secret));
            }
        }
    }
}
