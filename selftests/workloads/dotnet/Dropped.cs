// SPDX-License-Identifier: GPL-2.0-only
// Runs one dynamic method until the file "go" exists. Then it compiles a method whose name is too
// long for an event, so that the runtime drops the event, and runs a third for ever.

using System;
using System.IO;
using System.Reflection.Emit;

static class Dropped
{
    static Action<int> Make(string name)
    {
        var method = new DynamicMethod(name, null, new[] { typeof(int) }, typeof(Dropped));
        ILGenerator code = method.GetILGenerator();
        Label again = code.DefineLabel();
        code.MarkLabel(again);
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldc_I4_1);
        code.Emit(OpCodes.Sub);
        code.Emit(OpCodes.Dup);
        code.Emit(OpCodes.Starg_S, (byte)0);
        code.Emit(OpCodes.Brtrue, again);
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<Action<int>>();
    }

    static void Main()
    {
        Console.WriteLine("ready");
        for (var first = Make("first"); !File.Exists("go");)
            first(10000000);
        Make(new string('x', 1000000))(1);
        // The gap in the events' numbers shows only in the thread's next buffer.
        System.Threading.Thread.Sleep(500);
        for (var last = Make("last");;)
            last(10000000);
    }
}
