// SPDX-License-Identifier: GPL-2.0-only
// Programs that hang, contend or leak. The first argument chooses one. Each prints "ready" once
// its threads are in place, and what it has measured itself as lines of "NAME AMOUNT".

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.concurrent.atomic.AtomicLong;

public class Incidents {
    interface Task {
        void run() throws Exception;
    }

    static class Ledger {}

    @SuppressWarnings("serial")
    static class Turnstile extends AbstractQueuedSynchronizer {
        @Override
        protected boolean tryAcquire(int unused) {
            return compareAndSetState(0, 1);
        }

        @Override
        protected boolean tryRelease(int unused) {
            setState(0);
            return true;
        }
    }

    static final Ledger LEDGER = new Ledger();
    static final ReentrantLock STOCK = new ReentrantLock();
    static final List<Object> KEPT = new ArrayList<>();
    static Object sink;

    static Thread start(String name, Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);

        thread.start();
        return thread;
    }

    static void awaitStop(Thread... threads) throws Exception {
        for (Thread thread : threads) {
            while (thread.getState() == Thread.State.RUNNABLE) {
                Thread.sleep(10);
            }
        }
    }

    static void holder() throws Exception {
        STOCK.lock();
        synchronized (LEDGER) {
            Thread.sleep(300_000);
        }
    }

    static void victim() {
        synchronized (LEDGER) {
            sink = null;
        }
    }

    static void parker() {
        STOCK.lock(); // in parker
    }

    static void reader() throws Exception {
        new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).accept();
    }

    static void hang() throws Exception {
        start("reader", Incidents::reader);
        awaitStop(start("holder", Incidents::holder));
        awaitStop(start("victim", Incidents::victim), start("parker", Incidents::parker));
        Thread.sleep(200);
        System.out.println("ready");
    }

    // Three threads wait in a circle, and a fourth behind them. Two more would, but for a time limit.
    static void deadlock() throws Exception {
        CountDownLatch all = new CountDownLatch(5);
        Task meet = () -> {
            all.countDown();
            all.await();
        };
        Lock left = new ReentrantLock();
        Lock right = new ReentrantLock();
        int[] counts = new int[1];

        start("first", () -> {
            synchronized (LEDGER) {
                meet.run();
                STOCK.lock();
            }
        });
        start("second", () -> {
            STOCK.lock();
            meet.run();
            synchronized (counts) {
                counts[0]++;
            }
        });
        start("third with a long name", () -> {
            synchronized (counts) {
                meet.run();
                victim();
            }
        });
        start("patient", () -> {
            left.lock();
            meet.run();
            right.lock();
        });
        start("impatient", () -> {
            right.lock();
            meet.run();
            left.tryLock(1, TimeUnit.HOURS);
        });
        all.await();
        start("bystander", Incidents::victim);
        Thread.sleep(200);
        System.out.println("ready");
    }

    static void deep(int depth, Task task) throws Exception {
        if (depth == 0) {
            task.run();
        } else {
            deep(depth - 1, task);
        }
    }

    // Two threads take turns at a lock, far down their stacks.
    static Thread[] contend(String name, AtomicLong waited, int millis, Task lock, Task unlock) {
        Task turns = () -> deep(100, () -> {
            for (long end = System.nanoTime() + 1_500_000_000L; System.nanoTime() < end;) {
                long before = System.nanoTime();

                lock.run();
                waited.addAndGet(System.nanoTime() - before);
                Thread.sleep(millis);
                unlock.run();
                Thread.sleep(1);
            }
        });

        return new Thread[] {start(name, turns), start(name, turns)};
    }

    static void contend() throws Exception {
        Lock write = new ReentrantReadWriteLock().writeLock();
        Lock stamped = new StampedLock().asWriteLock();
        ExecutorService idle = Executors.newFixedThreadPool(4);
        Semaphore semaphore = new Semaphore(1);
        Turnstile turnstile = new Turnstile();
        String[] names = {"ReentrantLock$NonfairSync", "ReentrantReadWriteLock$NonfairSync",
            "StampedLock", "Semaphore$NonfairSync", "Incidents$Turnstile"};
        Task[][] locks = {{STOCK::lock, STOCK::unlock}, {write::lock, write::unlock},
            {stamped::lock, stamped::unlock}, {semaphore::acquire, semaphore::release},
            {() -> turnstile.acquire(1), () -> turnstile.release(1)}};
        List<Thread[]> threads = new ArrayList<>();
        List<AtomicLong> waits = new ArrayList<>();
        CountDownLatch done = new CountDownLatch(1);

        start("latched", done::await);
        for (int i = 0; i < names.length; i++) {
            waits.add(new AtomicLong());
            threads.add(contend(names[i], waits.get(i), i == 0 ? 400 : 10, locks[i][0], locks[i][1]));
            idle.execute(() -> {});
        }
        for (int i = 0; i < names.length; i++) {
            threads.get(i)[0].join();
            threads.get(i)[1].join();
            System.out.println(names[i] + " " + waits.get(i));
        }
        done.countDown();
        idle.shutdown();
    }

    // Two threads hand work over without rest, while four queue for a lock for 3 ms at a time.
    static void busy() throws Exception {
        BlockingQueue<Object> work = new ArrayBlockingQueue<>(1);
        ReentrantLock fair = new ReentrantLock(true);
        AtomicLong waited = new AtomicLong();

        repeat(() -> work.put(work));
        repeat(work::take);
        for (int i = 0; i < 4; i++) {
            repeat(() -> queue(fair, waited));
        }
        Thread.sleep(5000);
        System.out.println(waited);
        System.exit(0);
    }

    static void repeat(Task task) {
        start("busy", () -> {
            while (true) {
                task.run();
            }
        });
    }

    static void queue(Lock lock, AtomicLong waited) throws Exception {
        long before = System.nanoTime();

        lock.lock();
        waited.addAndGet(System.nanoTime() - before);
        Thread.sleep(1);
        lock.unlock();
    }

    // Of two monitors of one class, the one with the most waiting has had two owners.
    static void owners() throws Exception {
        Object often = new Ledger();

        waitBehind(often, "early", 300);
        waitBehind(often, "late", 200);
        waitBehind(LEDGER, "other", 400);
    }

    static void waitBehind(Object monitor, String owner, int millis) throws Exception {
        awaitStop(start(owner, () -> {
            synchronized (monitor) {
                Thread.sleep(millis);
            }
        }));
        synchronized (monitor) {
            sink = null;
        }
    }

    static void monitors() throws Exception {
        Object[] both = {new Object(), new Object()};
        CountDownLatch held = new CountDownLatch(2);

        for (int i = 0; i < 2; i++) {
            Object first = both[i], second = both[1 - i];

            start("crossing", () -> {
                synchronized (first) {
                    held.countDown();
                    held.await();
                    synchronized (second) {
                        sink = null;
                    }
                }
            });
        }
        held.await();
        System.out.println("ready");
        Thread.sleep(300_000);
    }

    static void leak() {
        KEPT.add(new long[126]);
    }

    static void cache(Object[] entries, int turn) {
        entries[turn % entries.length] = new int[252];
    }

    static void churn() {
        for (int i = 0; i < 9; i++) {
            sink = new byte[1008];
        }
    }

    // Each turn keeps 1 KiB for good, 1 KiB for a while, and drops 9 KiB.
    static void grow(int turns, int turnsAMilli) throws Exception {
        Object[] entries = new Object[100];

        for (int turn = 0; turn < turns; turn++) {
            leak();
            cache(entries, turn);
            churn();
            if (turn % turnsAMilli == 0) {
                Thread.sleep(1);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
        case "hang":
            hang();
            break;
        case "deadlock":
            deadlock();
            break;
        case "contend":
            contend();
            break;
        case "busy":
            busy();
            break;
        case "owners":
            owners();
            break;
        case "monitors":
            monitors();
            break;
        case "exit":
            hang();
            Thread.sleep(500);
            Runtime.getRuntime().halt(0);
            break;
        case "arrays":
            sink = new Object[1 << 22];
            grow(20_000, 1000);
            break;
        case "leak":
            grow(100_000, 1000);
            sink = null;
            System.gc();
            // This garbage comes after the last collection.
            for (int i = 0; i < 300; i++) {
                churn();
            }
            break;
        default:
            System.out.println("ready");
            grow(1_000_000, 20);
        }
    }
}
