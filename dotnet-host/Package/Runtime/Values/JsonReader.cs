#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Hybrid.Runtime
{
    /// <summary>Parses JSON, with NaN and Infinity as Python writes them.</summary>
    internal sealed class JsonReader
    {
        private readonly string _text;
        private int _at;

        private JsonReader(string text) => _text = text;

        public static Json? Read(string text)
        {
            var reader = new JsonReader(text);
            var value = reader.Value(0);
            reader.SkipSpace();
            return reader._at == text.Length ? value : throw reader.Expected("the end");
        }

        public static Json Integer(string digits) =>
            long.TryParse(digits, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out var whole)
                ? new Json(whole)
                : new Json(new HugeInteger(digits));

        private Json? Value(int depth)
        {
            if (depth > JsonWriter.MaxDepth)
            {
                throw Expected($"at most {JsonWriter.MaxDepth} levels of nesting");
            }

            return Take('"') ? new Json(Text())
                : Take('{') ? Fields(depth + 1)
                : Take('[') ? Items(depth + 1)
                : Word();
        }

        private Json Fields(int depth)
        {
            var fields = new Dictionary<string, Json?>();
            for (var first = true; !Take('}'); first = false)
            {
                if (!first)
                {
                    Require(',');
                }

                Require('"');
                var key = Text();
                Require(':');
                fields[key] = Value(depth);
            }

            return new Json(fields);
        }

        private Json Items(int depth)
        {
            var items = new List<Json?>();
            while (!Take(']'))
            {
                if (items.Count > 0)
                {
                    Require(',');
                }

                items.Add(Value(depth));
            }

            return new Json(items);
        }

        private Json? Word()
        {
            var start = _at;
            while (_at < _text.Length && _text[_at] is >= 'a' and <= 'z' or >= 'A' and <= 'Z' or '-')
            {
                _at++;
            }

            return _text.Substring(start, _at - start) switch
            {
                "null" => null,
                "true" => new Json(true),
                "false" => new Json(false),
                "NaN" => new Json(double.NaN),
                "Infinity" => new Json(double.PositiveInfinity),
                "-Infinity" => new Json(double.NegativeInfinity),
                "" or "-" => Number(start),
                _ => throw Expected("a value"),
            };
        }

        /// <summary>Reads on from after the sign. The runtimes' own parsers take more than JSON has, and differ in what.</summary>
        private Json Number(int start)
        {
            if (!Skip('0', '0'))
            {
                Digits();
            }

            var wholeEnd = _at;
            if (Skip('.', '.'))
            {
                Digits();
            }

            if (Skip('e', 'E'))
            {
                Skip('+', '-');
                Digits();
            }

            var word = _text.Substring(start, _at - start);
            if (_at == wholeEnd)
            {
                return Integer(word);
            }

            // Mono refuses what is too large, and drops the sign of a zero.
            var size = double.TryParse(word.TrimStart('-'), NumberStyles.Float, CultureInfo.InvariantCulture, out var real)
                ? real
                : double.PositiveInfinity;
            return new Json(word[0] == '-' ? -size : size);
        }

        private void Digits()
        {
            var start = _at;
            while (_at < _text.Length && _text[_at] is >= '0' and <= '9')
            {
                _at++;
            }

            if (_at == start)
            {
                throw Expected("a value");
            }
        }

        private bool Skip(char one, char other)
        {
            var found = _at < _text.Length && (_text[_at] == one || _text[_at] == other);
            _at += found ? 1 : 0;
            return found;
        }

        private string Text()
        {
            StringBuilder? escaped = null;
            for (var start = _at; _at < _text.Length;)
            {
                var next = _text[_at++];
                if (next == '"')
                {
                    return escaped?.Append(_text, start, _at - 1 - start).ToString() ?? _text.Substring(start, _at - 1 - start);
                }

                if (next == '\\' && _at < _text.Length)
                {
                    (escaped ??= new StringBuilder()).Append(_text, start, _at - 1 - start).Append(Escape());
                    start = _at;
                }
            }

            throw Expected("a closing quote");
        }

        private char Escape()
        {
            var simple = "\"\\/bfnrt".IndexOf(_text[_at++]);
            if (simple >= 0)
            {
                return "\"\\/\b\f\n\r\t"[simple];
            }

            if (_text[_at - 1] != 'u' || _at + 4 > _text.Length
                || !ushort.TryParse(_text.Substring(_at, 4), NumberStyles.AllowHexSpecifier,
                    CultureInfo.InvariantCulture, out var code))
            {
                throw Expected("an escape");
            }

            _at += 4;
            return (char)code;
        }

        private bool Take(char wanted)
        {
            SkipSpace();
            return Skip(wanted, wanted);
        }

        private void Require(char wanted)
        {
            if (!Take(wanted))
            {
                throw Expected($"'{wanted}'");
            }
        }

        private void SkipSpace()
        {
            while (_at < _text.Length && _text[_at] is ' ' or '\t' or '\r' or '\n')
            {
                _at++;
            }
        }

        private FormatException Expected(string what) =>
            new FormatException($"This is not JSON: expected {what} at character {_at}.");
    }
}
