// SPDX-License-Identifier: GPL-2.0-only
// Virtual threads that wait. "turns" and "pinned" wait for known times and end; "hang" prints "ready"
// and waits for good; "yields" switches often. The tests compile for JDK 11, which has the executor only by reflection.

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class Carried {
    static final ReentrantLock LOCK = new ReentrantLock();
    static final Semaphore BRIEF = new Semaphore(0);
    static final AtomicLong WAITED = new AtomicLong();

    // A virtual thread cannot leave its carrier while it initializes a class.
    static class Slow {
        static {
            pinnedSleep();
        }

        static void touch() {}
    }

    static class Locking {
        static {
            queued();
            for (int i = 0; i < 10; i++) {
                LockSupport.parkNanos(1_000_000);
            }
            BRIEF.acquireUninterruptibly();
        }

        static void touch() {}
    }

    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void slowBackend() {
        long before = System.nanoTime();

        sleep(200);
        WAITED.addAndGet(System.nanoTime() - before);
    }

    static void pinnedSleep() {
        sleep(500);
    }

    static void stuck() {
        sleep(300_000);
    }

    static void queued() {
        LOCK.lock();
        LOCK.unlock();
    }

    static synchronized void enter() {}

    static synchronized void hang(ExecutorService threads) {
        threads.execute(Carried::enter);
        sleep(200);
        System.out.println("ready");
        stuck();
    }

    static void pinned(ExecutorService threads) {
        threads.execute(Locking::touch);
        sleep(600);
        LOCK.unlock();
        while (!BRIEF.hasQueuedThreads()) {
            sleep(1);
        }
        sleep(80);
        BRIEF.release();
        sleep(100);
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService threads = (ExecutorService) Executors.class
            .getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        boolean hangs = arguments[0].equals("hang");

        LOCK.lock();
        if (arguments[0].equals("pinned")) {
            pinned(threads);
            return;
        }
        if (arguments[0].equals("yields")) {
            threads.submit(() -> {
                for (int i = 0; i < 100_000; i++) {
                    Thread.yield();
                }
            }).get();
            return;
        }
        threads.execute(Carried::queued);
        for (int i = 0; i < 20; i++) {
            threads.execute(hangs ? Carried::stuck : () -> {
                for (int k = 0; k < 5; k++) {
                    slowBackend();
                }
            });
        }
        if (hangs) {
            hang(threads);
        }
        sleep(100);
        threads.execute(Slow::touch);
        sleep(700);
        LOCK.unlock();
        threads.shutdown();
        threads.awaitTermination(1, TimeUnit.MINUTES);
        System.out.println(WAITED);
    }
}
