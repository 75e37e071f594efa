// SPDX-License-Identifier: GPL-2.0-only
// Two sites that allocate 3:1, and two locks. "once" does one round. "serve" prints "ready", and does a
// round whenever a file "go" appears. A round prints what it has measured as lines of "NAME AMOUNT".
// "timeout" gives up on a System.Threading.Lock, which the compiler knows only by reflection.

using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading;

class Invoice
{
    public long Net, Tax, Gross, Due;
}

class Pressure
{
    static object sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Three(int size)
    {
        for (int i = 0; i < 3 * size; i++)
            sink = new Invoice { Net = 1, Tax = 2, Gross = 3, Due = 4 };
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void One(int size)
    {
        for (int i = 0; i < size; i++)
            sink = new byte[24];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Long(object gate)
    {
        lock (gate)
            sink = null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Short(object gate)
    {
        lock (gate)
            sink = null;
    }

    static long WaitBehind(int millis, Action<object> enter)
    {
        var gate = new object();
        var held = new ManualResetEventSlim();
        var holder = new Thread(() => {
            lock (gate) {
                held.Set();
                Thread.Sleep(millis);
            }
        }) { Name = "holder" };

        holder.Start();
        held.Wait();
        long before = Stopwatch.GetTimestamp();
        enter(gate);
        return Stopwatch.GetTimestamp() - before;
    }

    static void Round(bool isRegular)
    {
        long onLong = 0, onShort = 0, before = GC.GetAllocatedBytesForCurrentThread();
        var random = new Random();

        for (int i = 0; i < 5; i++) {
            onLong += WaitBehind(90, Long);
            onShort += WaitBehind(30, Short);
        }
        for (int i = 0; i < 200_000; i++) {
            int size = isRegular ? 1 : random.Next(1, 40);

            for (int k = isRegular ? 20 : 1; k > 0; k--) {
                Three(size);
                One(size);
            }
        }
        Console.WriteLine($"Long {onLong}\nShort {onShort}");
        Console.WriteLine($"bytes {GC.GetAllocatedBytesForCurrentThread() - before}");
    }

    static void Stuck()
    {
        new ManualResetEvent(false).WaitOne();
    }

    static void GiveUp()
    {
        Type type = Type.GetType("System.Threading.Lock");
        object gate = Activator.CreateInstance(type);
        var enter = type.GetMethod("Enter").CreateDelegate<Action>(gate);
        var tryEnter = type.GetMethod("TryEnter", new[] { typeof(int) }).CreateDelegate<Func<int, bool>>(gate);

        enter();
        new Thread(() => { tryEnter(50); Stuck(); }) { IsBackground = true }.Start();
        new Thread(() => { enter(); Stuck(); }) { IsBackground = true }.Start();
        Thread.Sleep(1500);
    }

    static void Main(string[] arguments)
    {
        if (arguments[0] == "timeout") {
            GiveUp();
            return;
        }
        if (arguments[0] != "serve") {
            Round(arguments[0] == "regular");
            return;
        }
        new Thread(Stuck) { Name = "stuck" }.Start();
        new Thread(() => new System.Net.Sockets.UdpClient(new System.Net.IPEndPoint(
            System.Net.IPAddress.Loopback, 0)).Client.Receive(new byte[1])) { Name = "reader" }.Start();
        Thread.Sleep(300);
        Console.WriteLine("ready");
        while (true) {
            while (!File.Exists("go"))
                Thread.Sleep(20);
            Round(false);
            File.Delete("go");
        }
    }
}
