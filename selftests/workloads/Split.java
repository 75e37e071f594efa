// SPDX-License-Identifier: GPL-2.0-only
// Spends 60, 30 and 10% of its time in three methods, which inline one helper.
// Usage: Split SECONDS. It prints "ready" once it is warm.

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Random;
import java.util.function.IntUnaryOperator;

public class Split {
    // It varies, or a round of the three could last just as long as the sampling period.
    static int turns;
    static volatile int sink;

    static int mix(int x) {
        return ((x * 31 + 7) ^ (x >>> 3)) * (x | 5) / (x & 0xff | 1); // in mix
    }

    static int sixty(int x) {
        for (int i = 0; i < 6 * turns; i++)
            x = mix(x); // in sixty
        return x;
    }

    static int thirty(int x) {
        for (int i = 0; i < 3 * turns; i++)
            x = mix(x); // in thirty
        return x;
    }

    static int ten(int x) {
        for (int i = 0; i < turns; i++)
            x = mix(x); // in ten
        return x;
    }

    // By the clock, since an emulator runs equal loops at unequal speeds.
    static void work(double seconds) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long now = threads.getCurrentThreadCpuTime(), end = now + (long) (seconds * 1e9);
        IntUnaryOperator[] parts = {Split::sixty, Split::thirty, Split::ten};
        long[] shares = {6, 3, 1}, used = new long[3];
        Random random = new Random(1);

        while (now < end) {
            int next = 0;
            for (int i = 1; i < parts.length; i++)
                next = used[i] / shares[i] < used[next] / shares[next] ? i : next;
            turns = random.nextInt(20000) + 10000;
            sink = parts[next].applyAsInt(sink + 1);
            used[next] -= now;
            now = threads.getCurrentThreadCpuTime();
            used[next] += now;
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
