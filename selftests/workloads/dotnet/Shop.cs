// SPDX-License-Identifier: GPL-2.0-only
// Works in old code until the file "go" exists, and then in code that has not run before: precompiled
// methods, overloads, and each kind of method that the C# compiler rewrites. It never ends.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

class Shelf<T> : IEnumerable<T>
{
    public async Task<int> CountAsync<U>(U tag)
    {
        await Task.CompletedTask;
        return Shop.Spin() + 1;
    }

    IEnumerator<T> IEnumerable<T>.GetEnumerator()
    {
        Shop.Spin();
        yield return default;
    }

    System.Collections.IEnumerator System.Collections.IEnumerable.GetEnumerator() => null;
}

// The runtime's events call both of these just "Order".
class Retail { public class Order { } }
class Trade { public class Order { } }

static class Shop
{
    static int sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Spin()
    {
        int x = sink;
        for (int i = 0; i < 1000000; i++) x = (x * 31 + i) % 1000003;
        return sink = x;
    }

    static async Task<int> PriceAsync(int item)
    {
        await Task.Yield();
        return Spin() + item;
    }

    static async Task<int> TaxAsync(int item) { await Task.Yield(); return Spin(); }
    static async Task<int> TaxAsync(string item) { await Task.Yield(); return Spin(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Pack(Retail.Order order) => Spin() + 1;
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Pack(Trade.Order order) => Spin() + 2;

    static IEnumerable<int> Items()
    {
        yield return Spin();
    }

    static async IAsyncEnumerable<int> Orders()
    {
        await Task.Yield();
        yield return Spin();
    }

    static async Task Checkout(int item)
    {
        Func<int, int> plain = x => Spin() + x;
        Func<Task<int>> awaited = async () => { await Task.Yield(); return Spin() + item; };
        [MethodImpl(MethodImplOptions.NoInlining)]
        static int Round(int x) => Spin() + x;
        async Task<int> Ship() { await Task.Yield(); return Spin(); }

        sink += await PriceAsync(item) + plain(1) + await awaited() + Round(2) + await Ship();
        sink += Items().Sum() + await new Shelf<long>().CountAsync(1.5) + new Shelf<int>().First();
        sink += await TaxAsync(1) + await TaxAsync("") + Pack(new Retail.Order()) + Pack(new Trade.Order());
        await foreach (int order in Orders())
            sink += order;
    }

    // A call that is long and rare stays in precompiled code.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Early(int[] numbers)
    {
        Array.Sort(numbers, (a, b) => { while (!File.Exists("go")) Spin(); return a - b; });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Late()
    {
        sink += (int)BigInteger.ModPow(3, BigInteger.One << 20000, (BigInteger.One << 1000) + 1).Sign;
    }

    static void Main()
    {
        Console.WriteLine("ready");
        Early(new[] { 2, 1 });
        Late();
        for (int i = 0;; i++) {
            Checkout(i).Wait();
            if (i == 5)
                Console.WriteLine("done");
        }
    }
}
