// SPDX-License-Identifier: GPL-2.0-only
// Leaves frames in unusual ways. Usage: Parks throw|park; the second needs JDK 21.

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Parks {
    static final RuntimeException FAILURE = new RuntimeException();
    static final long END = System.nanoTime() + 2_000_000_000L;
    static volatile long sink;

    static void fail(int depth) {
        if (depth == 0)
            throw FAILURE;
        fail(depth - 1);
        sink++;
    }

    static void survive() {
        try {
            fail(3);
        } catch (RuntimeException e) {
            sink++;
        }
    }

    static void burn() {
        for (int i = 0; i < 200_000; i++)
            sink += i;
    }

    static void handle() throws InterruptedException {
        Thread.sleep(1);
        burn();
    }

    static Object serve() throws InterruptedException {
        while (System.nanoTime() < END)
            handle();
        return null;
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("park")) {
            ExecutorService pool = (ExecutorService) Executors.class
                .getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            pool.submit(Parks::serve).get();
        }
        while (System.nanoTime() < END)
            survive();
    }
}
