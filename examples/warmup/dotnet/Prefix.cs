// usage: dotnet prefix.dll [ITERATIONS]
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

static class Prefix
{
    static readonly Stream Channel =
        int.TryParse(Environment.GetEnvironmentVariable("WHYSLOWER_FD"), out int descriptor)
            ? new FileStream(new SafeFileHandle(descriptor, false), FileAccess.Write, 0)
            : Console.OpenStandardOutput();

    // On Linux, Stopwatch counts nanoseconds of the monotonic clock.
    static void Report(long start)
    {
        long end = Stopwatch.GetTimestamp();
        Channel.Write(Encoding.ASCII.GetBytes($"{end - start} ns @{end}\n"));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int CommonLength(byte[] left, byte[] right)
    {
        if (left.Length != right.Length) throw new ArgumentException("lengths differ");
        for (int at = 0; at < left.Length; at++)
            if (left[at] != right[at]) return at;
        return left.Length;
    }

    static void Main(string[] args)
    {
        var original = new byte[8_000_000];
        new Random(1).NextBytes(original);
        byte[] edited = original.AsSpan().ToArray();
        edited[^1] ^= 1;
        for (int left = args.Length > 0 ? int.Parse(args[0]) : 250; left > 0; left--)
        {
            long start = Stopwatch.GetTimestamp();
            int length = CommonLength(original, edited);
            Report(start);
            if (length != original.Length - 1) throw new InvalidOperationException();
        }
    }
}
