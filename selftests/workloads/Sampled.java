// SPDX-License-Identifier: GPL-2.0-only

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Gives a flight recording each kind of sample. It computes for args[0] milliseconds. */
public class Sampled {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static volatile long[] kept;
    static long[][] lasting;

    static long descend(int depth, long value) {
        if (depth > 0)
            return descend(depth - 1, value) + 1;
        for (int i = 0; i < 20000; i++)
            value = value * 31 + (value >> 7);
        kept = new long[1000];
        return value;
    }

    static void contend() {
        synchronized (monitor) {
            lock.lock();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread waiter = new Thread(Sampled::contend, "the waiter");

        lock.lock();
        synchronized (monitor) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED)
                Thread.sleep(1);
            Thread.sleep(40);
        }
        while (!lock.hasQueuedThreads())
            Thread.sleep(1);
        new CountDownLatch(1).await(80, TimeUnit.MILLISECONDS);
        lock.unlock();
        waiter.join();

        lasting = new long[1000][1000];
        System.gc();
        long end = System.currentTimeMillis() + Long.parseLong(args[0]);
        for (int i = 0; System.currentTimeMillis() < end; i++)
            descend(i % 2 * 70 + i % 5, i);
    }
}
