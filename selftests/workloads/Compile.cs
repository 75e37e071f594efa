// SPDX-License-Identifier: GPL-2.0-only
// Has .NET compile methods named Method_N on 8 threads at once.
// Usage: dotnet Compile.dll COUNT

using System;
using System.Linq;
using System.Reflection.Emit;
using System.Threading;

static class Compile
{
    const int Threads = 8;

    static Func<int> Build(int n)
    {
        var method = new DynamicMethod($"Method_{n}", typeof(int), null);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, n);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<int>>();
    }

    static void Main(string[] args)
    {
        var methods = new Func<int>[int.Parse(args[0])];
        var threads = Enumerable.Range(0, Threads).Select(first => new Thread(() =>
        {
            for (int n = first; n < methods.Length; n += Threads)
                methods[n] = Build(n);
        })).ToList();

        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.WriteLine(methods.Sum(method => method()));
    }
}
