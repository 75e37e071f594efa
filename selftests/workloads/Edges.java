// SPDX-License-Identifier: GPL-2.0-only
// Spends its time entering and leaving frames of every kind, in a known graph. It is meant to run
// with inlining off, and with the methods named slow* left to the interpreter. The source is
// Java 8's. Usage: Edges SECONDS

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

public class Edges {
    interface Shape {
        long area(long x);
    }

    abstract static class Base implements Shape {
        abstract long side(long x);
    }

    static class A extends Base {
        public long area(long x) { return x + 1; }
        long side(long x) { return x + 2; }
    }

    static class B extends Base {
        public long area(long x) { return x + 3; }
        long side(long x) { return x + 4; }
    }

    static class C extends Base {
        public long area(long x) { return x + 5; }
        long side(long x) { return x + 6; }
    }

    static final Base[] SHAPES = {new A(), new B(), new C()};
    static final RuntimeException FAILURE = new RuntimeException();
    static MethodHandle handle;
    static Object[] from = new Object[40], to = new Object[40];
    static long sink;

    static long leaf(long x) {
        return x * 31;
    }

    static synchronized long slowLocked(long x) {
        return leaf(x) + (long) Math.sin(x) + Runtime.getRuntime().totalMemory();
    }

    // Some of the arguments go on the stack, so the adapters move the stack pointer.
    static long slowWide(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                         long j, long k) {
        long sum = a + k;
        return slowLocked(sum); // in slowWide
    }

    static long wide(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                     long j, long k) {
        return slowWide(k, j, i, h, g, f, e, d, c, b, a) + b;
    }

    static long slowOuter(long x) {
        return wide(x, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    }

    static long dispatch(int n) {
        Shape shape = SHAPES[n % 3];
        return shape.area(n) + SHAPES[(n + 1) % 3].side(n);
    }

    static long callStubs(int n) {
        from[n % 40] = new long[n % 100];
        System.arraycopy(from, 0, to, 0, n % 40);
        return (long) Math.cos(n) + Runtime.getRuntime().maxMemory();
    }

    static long handled(long x) {
        return x + 7;
    }

    static long callHandle(long x) throws Throwable {
        return (long) handle.invokeExact(x);
    }

    static void slowFail() {
        throw FAILURE;
    }

    static void fail() {
        slowFail();
        sink++;
    }

    static void survive() {
        try {
            fail();
        } catch (RuntimeException e) {
            sink++;
        }
    }

    static void round(int n) throws Throwable {
        sink += slowOuter(n) + dispatch(n) + callStubs(n) + callHandle(n);
        if (n % 512 == 0)
            survive();
    }

    static void rounds() throws Throwable {
        for (int n = 0; n < 1000; n++)
            round(n);
    }

    // A walk that trusts a stale frame pointer comes here, and skips the frames in between.
    static void slowRun(long end) throws Throwable {
        while (System.nanoTime() < end)
            rounds();
    }

    public static void main(String[] args) throws Throwable {
        handle = MethodHandles.lookup().findStatic(
            Edges.class, "handled", MethodType.methodType(long.class, long.class));
        slowRun(System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9));
    }
}
