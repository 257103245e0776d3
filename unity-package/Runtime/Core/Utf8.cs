using System;
using System.Collections.Generic;
using System.Text;

namespace Tickchart
{
    /// <summary>Strings to and from the library, with no garbage for those that recur.</summary>
    internal static unsafe class Utf8
    {
        private const int CachedStrings = 4096;
        private const int LongestCached = 1024;

        [ThreadStatic] private static Dictionary<ulong, (byte[] Bytes, string Text)> cache;
        [ThreadStatic] private static byte[] scratch;

        public static int MaximumSize(string text) => checked((text.Length * 3) + 1);

        /// <summary>Writes a C string into <see cref="MaximumSize"/> bytes, and returns how many it took.</summary>
        public static int Encode(string text, byte* room)
        {
            if (text.IndexOf('\0') >= 0)
            {
                throw new TickchartException(Status.InvalidArgument, "a string has a zero character, which would end it");
            }
            fixed (char* characters = text)
            {
                int length = Encoding.UTF8.GetBytes(characters, text.Length, room, MaximumSize(text));
                room[length] = 0;
                return length + 1;
            }
        }

        public static byte[] Encode(string text)
        {
            var bytes = new byte[MaximumSize(text ?? throw new ArgumentNullException(nameof(text)))];
            fixed (byte* room = bytes)
            {
                Encode(text, room);
            }
            return bytes;
        }

        /// <summary>This thread's buffer, for a call during which none of the game's code runs.</summary>
        public static byte[] Scratch(int size) =>
            scratch != null && scratch.Length >= size ? scratch : scratch = new byte[Math.Max(size * 2, 256)];

        public static string Decode(byte* text) => text == null ? "" : Encoding.UTF8.GetString(text, Length(text));

        public static string DecodeCached(byte* text)
        {
            var bytes = new ReadOnlySpan<byte>(text, Length(text));
            if (bytes.Length > LongestCached) return Decode(text);

            // FNV-1a.
            ulong hash = 0xcbf29ce484222325;
            foreach (byte each in bytes) hash = unchecked((hash ^ each) * 0x100000001b3);
            cache ??= new Dictionary<ulong, (byte[], string)>();
            if (!cache.TryGetValue(hash, out var entry) || !bytes.SequenceEqual(entry.Bytes))
            {
                if (cache.Count == CachedStrings) cache.Clear();
                cache[hash] = entry = (bytes.ToArray(), Decode(text));
            }
            return entry.Text;
        }

        private static int Length(byte* text)
        {
            int length = 0;
            while (text != null && text[length] != 0) length++;
            return length;
        }
    }
}
