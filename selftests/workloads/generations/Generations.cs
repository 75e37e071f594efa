// SPDX-License-Identifier: GPL-2.0-only
// As Generations.java, for .NET and Mono. The long loops in driveK are replaced on the stack.
// Usage: Generations SECONDS [TURNS]

using System;
using System.Diagnostics;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

class Generations {
    static int sink, turns = 100000;

    // Returns callee(x) + callee(x + 1) + ..., or does some arithmetic if there is no callee.
    static DynamicMethod Make(string name, DynamicMethod callee, int calls) {
        var method = new DynamicMethod(name, typeof(int), new[] { typeof(int) }, typeof(Generations));
        ILGenerator code = method.GetILGenerator();
        // Mono inlines methods that are shorter.
        for (int i = 0; i < 20; i++)
            code.Emit(OpCodes.Nop);
        code.Emit(OpCodes.Ldarg_0);
        for (int i = 0; i < calls; i++) {
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldc_I4, i + 3);
            code.Emit(OpCodes.Mul);
            if (callee != null)
                code.Emit(OpCodes.Call, callee);
            code.Emit(OpCodes.Xor);
        }
        code.Emit(OpCodes.Ret);
        return method;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void drive0(Func<int, int> code) {
        for (int i = 0; i < turns; i++)
            sink += code(i);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void drive1(Func<int, int> code) {
        for (int i = 0; i < turns; i++)
            sink += code(i);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void drive2(Func<int, int> code) {
        for (int i = 0; i < turns; i++)
            sink += code(i);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int live(int number) {
        DynamicMethod leaf = Make("leaf" + number, null, 4);
        DynamicMethod outer = Make("outer" + number, Make("inner" + number, leaf, 1), 20);
        var code = (Func<int, int>)outer.CreateDelegate(typeof(Func<int, int>));
        if (number % 3 == 0)
            drive0(code);
        else if (number % 3 == 1)
            drive1(code);
        else
            drive2(code);
        return sink;
    }

    static void Main(string[] arguments) {
        if (arguments.Length > 1)
            turns = int.Parse(arguments[1]);
        var clock = Stopwatch.StartNew();
        for (int number = 1000; clock.Elapsed.TotalSeconds < int.Parse(arguments[0]); number++) {
            live(number);
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }
}
