// SPDX-License-Identifier: GPL-2.0-only
// Spends its time in a loop that is entered once, so that .NET replaces the method on the stack.

using System.Runtime.CompilerServices;

static class Loops
{
    static int Loop(int turns)
    {
        int x = 1;
        for (int i = 0; i < turns; i++) x = (x * 31 + i) % (turns + 7);
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Caller() => Loop(100000000) + 1;

    static void Main() => System.Console.WriteLine(Caller());
}
