// SPDX-License-Identifier: GPL-2.0-only
// Allocates 3:1 at two sites, then waits 5 times 200 ms for a monitor.

import java.util.concurrent.Semaphore;

public class Objects {
    static class Gate {
    }

    static final Gate GATE = new Gate();
    static volatile Object sink;

    // 1,024 and 32,768 bytes, with their headers.
    static void three() {
        for (int i = 0; i < 96; i++)
            sink = new byte[1008]; // in three
    }

    static void one() {
        sink = new long[4094]; // in one
    }

    static void hold(Semaphore held, Thread waiter) {
        synchronized (GATE) {
            held.release();
            while (waiter.getState() != Thread.State.BLOCKED)
                Thread.yield();
            try {
                Thread.sleep(200);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static long pass() {
        long start = System.nanoTime();

        synchronized (GATE) {
            return System.nanoTime() - start;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread waiter = Thread.currentThread();
        Semaphore held = new Semaphore(0);
        long waited = 0;

        for (int i = 0; i < 32768; i++) {
            three();
            one();
        }
        for (int i = 0; i < 5; i++) {
            new Thread(() -> hold(held, waiter)).start();
            held.acquire();
            waited += pass();
        }
        System.out.println(waited);
    }
}
