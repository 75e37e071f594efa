// SPDX-License-Identifier: GPL-2.0-only
// Loop() is called too seldom to be compiled again, so each call is replaced on the stack.

using System.Runtime.CompilerServices;

class Replaced {
    static int Loop(int turns) {
        int x = 1;
        for (int i = 0; i < turns; i++)
            x = (x * 1103515245 + i) ^ (x >> 7);
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Drive(int turns) => Loop(turns) + 1;

    static void Main(string[] arguments) {
        for (int i = 0; i < 20; i++)
            Drive(30000000);
    }
}
