// SPDX-License-Identifier: GPL-2.0-only
// As Generations.cs, but each generation is in an assembly that the collector unloads.
// Usage: Collectible SECONDS [TURNS]

using System;
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

class Collectible {
    static int sink, turns = 200000;

    static MethodBuilder Make(TypeBuilder type, string name, MethodInfo callee, int calls) {
        var method = type.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static,
                                       typeof(int), new[] { typeof(int) });
        method.SetImplementationFlags(MethodImplAttributes.NoInlining);
        ILGenerator code = method.GetILGenerator();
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
    static void drive0(Func<int, int> code) { for (int i = 0; i < turns; i++) sink += code(i); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void drive1(Func<int, int> code) { for (int i = 0; i < turns; i++) sink += code(i); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void drive2(Func<int, int> code) { for (int i = 0; i < turns; i++) sink += code(i); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int live(int number) {
        TypeBuilder type = AssemblyBuilder
            .DefineDynamicAssembly(new AssemblyName("Born" + number), AssemblyBuilderAccess.RunAndCollect)
            .DefineDynamicModule("Born").DefineType("Born", TypeAttributes.Public);
        MethodBuilder leaf = Make(type, "leaf" + number, null, 4);
        Make(type, "outer" + number, Make(type, "inner" + number, leaf, 1), 20);
        var code = type.CreateType().GetMethod("outer" + number).CreateDelegate<Func<int, int>>();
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
