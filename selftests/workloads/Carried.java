// SPDX-License-Identifier: GPL-2.0-only
// Virtual threads that wait. "turns" waits for known times and ends; "hang" prints "ready" and waits
// for good. The tests compile for JDK 11, which has the executor only by reflection.

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

public class Carried {
    static final ReentrantLock LOCK = new ReentrantLock();

    // A virtual thread cannot leave its carrier while it initializes a class.
    static class Slow {
        static {
            pinnedSleep();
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
        sleep(200);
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

    public static void main(String[] arguments) throws Exception {
        ExecutorService threads = (ExecutorService) Executors.class
            .getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        boolean hangs = arguments[0].equals("hang");

        LOCK.lock();
        threads.execute(Carried::queued);
        for (int i = 0; i < 20; i++) {
            threads.execute(hangs ? Carried::stuck : () -> {
                for (int k = 0; k < 5; k++) {
                    slowBackend();
                }
            });
        }
        sleep(hangs ? 200 : 100);
        if (hangs) {
            System.out.println("ready");
            stuck();
        }
        threads.execute(Slow::touch);
        sleep(700);
        LOCK.unlock();
        threads.shutdown();
        threads.awaitTermination(1, TimeUnit.MINUTES);
    }
}
