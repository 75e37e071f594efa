// SPDX-License-Identifier: GPL-2.0-only
// Causes CAUSE MILLISECONDS: has one planted reason for being slow, or none. It ends by printing its own
// count of collections, and their milliseconds of pauses if the runtime tells those.

using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

static class Causes
{
    static readonly object[] kept = new object[20000];
    static long mixed;

    [MethodImpl(MethodImplOptions.NoOptimization | MethodImplOptions.NoInlining)]
    static long Stuck(long x)
    {
        for (int i = 0; i < 10000; i++) x = x * 31 + (x >> 7); // in Stuck
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Mix(long x) => x * 31 + (x >> 7); // in Mix

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long MixAll(long x)
    {
        for (int i = 0; i < 10000; i++)
            x = Mix(x); // in MixAll
        return x;
    }

    // .NET tells calls apart only by their lines.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long MixOften(long x)
    {
        for (int i = 0; i < 1000; i++) {
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
            mixed = Mix(x);
        }
        return mixed;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Litter(long x)
    {
        for (int i = 0; i < 1000; i++)
            kept[x++ % kept.Length] = new long[20];
        return x;
    }

    static void Main(string[] arguments)
    {
        Func<long, long> work = arguments[0] switch {
            "stuck" => Stuck,
            "call" => MixAll,
            "calls" => MixOften,
            _ => Litter,
        };
        long time = long.Parse(arguments[1]), x = 1;

        Console.WriteLine("ready");
        for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < time;)
            x = work(x);
        var paused = (TimeSpan?)typeof(GC).GetMethod("GetTotalPauseDuration")?.Invoke(null, null);
        Console.WriteLine($"{GC.CollectionCount(0)} {paused?.TotalMilliseconds ?? -1}");
    }
}
