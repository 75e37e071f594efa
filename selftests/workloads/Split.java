// SPDX-License-Identifier: GPL-2.0-only
// Spends 60, 30 and 10% of its time in three methods, which inline one helper.
// Usage: Split SECONDS. It prints "ready" once it is warm.

import java.lang.management.ManagementFactory;
import java.util.function.IntUnaryOperator;

public class Split {
    static final int TURNS = 20000;
    static volatile int sink;

    static int mix(int x) {
        return ((x * 31 + 7) ^ (x >>> 3)) * (x | 5) / (x & 0xff | 1); // in mix
    }

    static int sixty(int x) {
        for (int i = 0; i < 6 * TURNS; i++)
            x = mix(x); // in sixty
        return x;
    }

    static int thirty(int x) {
        for (int i = 0; i < 3 * TURNS; i++)
            x = mix(x); // in thirty
        return x;
    }

    static int ten(int x) {
        for (int i = 0; i < TURNS; i++)
            x = mix(x); // in ten
        return x;
    }

    static void work(double seconds) {
        var threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + (long) (seconds * 1e9);
        IntUnaryOperator[] parts = {Split::sixty, Split::thirty, Split::ten};

        while (threads.getCurrentThreadCpuTime() < end) {
            for (IntUnaryOperator part : parts)
                sink = part.applyAsInt(sink + 1);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread worker = new Thread(() -> {
            work(0.3);
            System.out.println("ready");
            work(Double.parseDouble(arguments[0]));
        }, "a worker with a long name \uD83D\uDE00");

        worker.start();
        worker.join();
    }
}
