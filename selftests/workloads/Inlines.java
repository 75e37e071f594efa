// SPDX-License-Identifier: GPL-2.0-only
// Spends its time in a helper that is inlined into a loop without calls or safepoints, which one
// method or four lambdas reach. Usage: Inlines SECONDS [lambdas]. It prints "ready" once it is warm.

import java.util.function.LongUnaryOperator;

public class Inlines {
    static final LongUnaryOperator[] LAMBDAS = {
        x -> outer(x), x -> outer(x + 1), x -> outer(x + 2), x -> outer(x + 3)};
    static long sink = 1;

    static long mix(long x) {
        x ^= x << 13;
        x ^= x >>> 7;
        return x ^ x << 17;
    }

    static long outer(long x) {
        for (int i = 0; i < 50; i++)
            x = mix(x);
        return x;
    }

    static void work(double seconds, boolean byLambdas) {
        for (long end = System.nanoTime() + (long) (seconds * 1e9); System.nanoTime() < end;) {
            for (int i = 0; i < 10000; i++)
                sink = byLambdas ? LAMBDAS[i & 3].applyAsLong(sink) : outer(sink);
        }
    }

    public static void main(String[] arguments) {
        work(0.3, arguments.length > 1);
        System.out.println("ready");
        work(Double.parseDouble(arguments[0]), arguments.length > 1);
    }
}
