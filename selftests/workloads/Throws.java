// SPDX-License-Identifier: GPL-2.0-only
// Leaves frames by exceptions, for two seconds.

public class Throws {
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

    public static void main(String[] args) {
        while (System.nanoTime() < END)
            survive();
    }
}
