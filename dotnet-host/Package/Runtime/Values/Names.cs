#nullable enable
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Hybrid.Runtime
{
    /// <summary>Pairs C# member names with JSON keys, which differ in case and punctuation.</summary>
    public static class Names
    {
        public static string? Match(string name, ICollection<string> keys)
        {
            if (keys.Contains(name))
            {
                return name;
            }

            var letters = Letters(name);
            return keys.FirstOrDefault(key => Letters(key) == letters);
        }

        public static string Letters(string name) => new string(name.Where(IsPartOfWord).ToArray()).ToLowerInvariant();

        /// <summary>In many scripts a vowel is a mark, and two words may differ in nothing else.</summary>
        private static bool IsPartOfWord(char letter) => char.IsLetterOrDigit(letter)
            || char.GetUnicodeCategory(letter) is UnicodeCategory.NonSpacingMark or UnicodeCategory.SpacingCombiningMark;
    }
}
