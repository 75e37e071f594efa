// SPDX-License-Identifier: GPL-2.0-only
// Spends 60, 30 and 10 percent of its time in three functions, on .NET or Mono.
// Usage: Split CPU_SECONDS
//
// Each turn waits for a division, so its cost does not depend on where a JIT
// happens to put the loop. Rounds vary, or they could keep step with the sampling.

using System;
using System.Runtime.CompilerServices;

static class Split
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Sixty(int turns)
    {
        int x = 1;
        for (int i = 0; i < turns; i++) x = (x * 31 + i) % (turns + 7);
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Thirty(int turns)
    {
        int x = 2;
        for (int i = 0; i < turns; i++) x = (x * 31 + i) % (turns + 7);
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Ten(int turns)
    {
        int x = 3;
        for (int i = 0; i < turns; i++) x = (x * 31 + i) % (turns + 7);
        return x;
    }

    // The CPU time of the process, in microseconds.
    [System.Runtime.InteropServices.DllImport("libc.so.6")]
    static extern long clock();

    static int Main(string[] args)
    {
        long end = clock() + 1000000L * int.Parse(args[0]);
        int sum = 0;

        for (var random = new Random(1); clock() < end;) {
            int unit = random.Next(15000, 45000);

            sum |= Sixty(6 * unit) | Thirty(3 * unit) | Ten(unit);
        }
        return sum == 0 ? 1 : 0;
    }
}
