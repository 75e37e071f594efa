// SPDX-License-Identifier: GPL-2.0-only
// Virtual threads that are parked deep in one of two chains of calls, and then work. Both chains
// end in the same method, and only the work that follows tells them apart.
// Usage: Errands SECONDS MILLISECONDS, for the length of each piece of work; it needs JDK 21.

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

public class Errands {
    static final int DEPTH = 150;
    static final ThreadLocal<Runnable> WORK = new ThreadLocal<>();
    static long length;
    static volatile boolean isOver;
    static volatile long sink;

    static void burn() {
        for (long until = System.nanoTime() + length; System.nanoTime() < until;)
            for (int i = 0; i < 1000; i++)
                sink += i;
    }

    static void workLeft() {
        burn();
    }

    static void workRight() {
        burn();
    }

    static void work() {
        WORK.get().run();
    }

    static void pause() {
        LockSupport.parkNanos(100_000);
        work();
    }

    static void left(int depth) {
        if (depth == 1)
            pause();
        else
            left(depth - 1);
    }

    static void right(int depth) {
        if (depth == 1)
            pause();
        else
            right(depth - 1);
    }

    static void serve() {
        while (!isOver) {
            WORK.set(Errands::workLeft);
            left(DEPTH);
            WORK.set(Errands::workRight);
            right(DEPTH);
        }
    }

    static long cpuMillis() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService pool = (ExecutorService) Executors.class
            .getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        long millis = (long) (Double.parseDouble(arguments[0]) * 1e3), start = cpuMillis();

        length = (long) (Double.parseDouble(arguments[1]) * 1e6);
        Future<?> serving = pool.submit(Errands::serve);
        Thread.sleep(millis);
        // This keeps up the number of samples on a busy machine.
        while (cpuMillis() - start < millis / 2 && !serving.isDone())
            Thread.sleep(100);
        isOver = true;
        serving.get();
    }
}
