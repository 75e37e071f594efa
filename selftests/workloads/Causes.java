// SPDX-License-Identifier: GPL-2.0-only
// Causes CAUSE MILLISECONDS: has one planted reason for being slow, or none.

import java.util.function.LongUnaryOperator;

public class Causes {
    interface Price { long of(long amount); }
    static class Net implements Price { public long of(long amount) { return amount + 1; } }
    static class Gross implements Price { public long of(long amount) { return amount + 2; } }
    static class Sale implements Price { public long of(long amount) { return amount + 3; } }
    static class Gift implements Price { public long of(long amount) { return amount + 4; } }

    static final Price[] prices = new Price[1024];
    static final Object[] kept = new Object[20000];
    static volatile long sink;

    static long total(long sum) {
        for (Price price : prices)
            sum = price.of(sum); // in total
        return sum;
    }

    // The tests keep this one from being compiled, and the next from being inlined.
    static long stuck(long x) {
        for (int i = 0; i < 1000; i++) x = x * 31 + (x >>> 7); // in stuck
        return x;
    }

    static long mix(long x) {
        return x * 31 + (x >>> 7);
    }

    static long mixAll(long x) {
        for (int i = 0; i < 1000; i++)
            x = mix(x); // in mixAll
        return x;
    }

    // These two are inlined, and no single call in them is hot.
    static long mixTen(long x) { return mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(x)))))))))); }
    static long mixTenMore(long x) { return mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(x)))))))))); }

    static long mixOften(long x) {
        for (int i = 0; i < 100; i++)
            x = mixTenMore(mixTen(x)); // in mixOften
        return x;
    }

    static long litter(long x) {
        for (int i = 0; i < 1000; i++)
            kept[(int) (x++ % kept.length)] = new long[20];
        return x;
    }

    static void repeat(LongUnaryOperator work, long milliseconds) {
        long end = System.nanoTime() + milliseconds * 1000000;
        while (System.nanoTime() < end)
            sink = work.applyAsLong(sink);
    }

    static void stock(int kinds) {
        Price[] all = { new Net(), new Gross(), new Sale(), new Gift() };
        for (int i = 0; i < prices.length; i++)
            prices[i] = all[i % kinds];
    }

    public static void main(String[] arguments) {
        long time = Long.parseLong(arguments[1]);

        System.out.println("ready");
        switch (arguments[0]) {
        case "deopt":
            for (int kinds = 1; kinds <= 3; kinds++) {
                stock(kinds);
                repeat(Causes::total, kinds < 3 ? time / 2 : 20);
            }
            break;
        case "virtual":
            stock(4);
            repeat(Causes::total, time);
            break;
        case "stuck":
            repeat(Causes::stuck, time);
            break;
        case "call":
            repeat(Causes::mixAll, time);
            break;
        case "calls":
            repeat(Causes::mixOften, time);
            break;
        default:
            stock(1);
            repeat(x -> litter(Math.abs(total(mixAll(stuck(x)))) % 1000000), time);
        }
    }
}
