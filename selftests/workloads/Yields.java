// SPDX-License-Identifier: GPL-2.0-only
// Prints the least time that a virtual thread's yield takes, each second, for ever. Needs JDK 21.

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Yields {
    static final int TURNS = 20000;

    static void measure() {
        for (boolean first = true;; first = false) {
            long least = Long.MAX_VALUE;
            for (long end = System.nanoTime() + 1_000_000_000L; System.nanoTime() < end;) {
                long start = System.nanoTime();
                for (int i = 0; i < TURNS; i++)
                    Thread.yield();
                least = Math.min(least, System.nanoTime() - start);
            }
            System.out.println(first ? "ready" : least / TURNS + " ns");
        }
    }

    public static void main(String[] arguments) throws Exception {
        var executor = (ExecutorService) Executors.class
                .getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        executor.submit(Yields::measure).get();
    }
}
