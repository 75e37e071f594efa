// SPDX-License-Identifier: GPL-2.0-only
// Makes many short calls, in a known graph. Usage: Calls SECONDS

import java.util.TreeMap;
import java.util.stream.IntStream;

public class Calls {
    static long sink;

    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2); // in fib
    }

    static int add(int a, int b) {
        return a + b;
    }

    static int merge() {
        TreeMap<String, Integer> map = new TreeMap<>();
        for (int i = 0; i < 1500; i++)
            map.merge("k" + i * 7919 % 300, i, (a, b) -> add(a, b)); // in merge
        return map.size();
    }

    static int square(int n) {
        return n * n;
    }

    static long stream() {
        return IntStream.range(0, 8000).boxed().filter(n -> n % 3 != 0)
            .map(Calls::square).mapToLong(n -> n).sum();
    }

    static int calledBack() {
        return fib(21);
    }

    // The JVM's own code calls the function.
    static int throughNative() {
        return StackWalker.getInstance().walk(frames -> calledBack());
    }

    static void round() {
        sink += fib(23); // in round
        sink += merge();
        sink += stream();
        sink += throughNative();
    }

    public static void main(String[] args) {
        long end = System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9);
        round();
        System.out.println("ready");
        while (System.nanoTime() < end)
            round();
    }
}
