#nullable enable
using System;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Hybrid.Attach
{
    /// <summary>Each side proves that it knows the secret, which itself is never sent.</summary>
    internal static class Handshake
    {
        public const int Protocol = 2;
        private const int MostBytes = 1024;
        private static readonly TimeSpan s_patience = TimeSpan.FromSeconds(5);

        public static string NewToken()
        {
            var bytes = new byte[32];
            using var random = RandomNumberGenerator.Create();
            random.GetBytes(bytes);
            return Hex(bytes);
        }

        /// <summary>Checks the client's proof, and returns the editor's own. Throws if there is none.</summary>
        public static string Perform(Channel channel, string secret)
        {
            var challenge = NewToken();
            channel.Expect(s_patience);
            channel.Send(new Frame("hello") { Header = { ["protocol"] = Protocol, ["challenge"] = challenge } });
            var answer = channel.Receive(MostBytes);
            return AreEqual(answer.Text("proof"), Sign(secret, "client " + challenge))
                ? Sign(secret, "editor " + answer.Text("challenge"))
                : throw new InvalidDataException("The secret is wrong.");
        }

        /// <summary>The client's side, for the self-test. Returns the editor's welcome.</summary>
        public static Frame Answer(Channel channel, string secret)
        {
            channel.Expect(s_patience);
            var proof = Sign(secret, "client " + channel.Receive(MostBytes).Text("challenge"));
            channel.Send(new Frame("hello") { Header = { ["proof"] = proof, ["challenge"] = NewToken() } });
            var welcome = channel.Receive(int.MaxValue);
            return welcome.Type == "welcome" ? welcome : throw new InvalidDataException(welcome.Body);
        }

        private static string Sign(string secret, string text)
        {
            using var hmac = new HMACSHA256(Encoding.UTF8.GetBytes(secret));
            return Hex(hmac.ComputeHash(Encoding.UTF8.GetBytes(text)));
        }

        /// <summary>Takes the same time wherever the two differ.</summary>
        private static bool AreEqual(string left, string right) =>
            left.Length == right.Length && left.Zip(right, (one, other) => one ^ other).Sum() == 0;

        private static string Hex(byte[] bytes) => BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();
    }
}
