// SPDX-License-Identifier: GPL-2.0-only
// Makes calls from the interpreter to compiled code, which leaves the address of another method
// in the register where the interpreter has the method that it enters. Run it with loop()
// excluded from compilation. Usage: Returns SECONDS

public class Returns {
    static int sink;

    int last(int x) {
        return x;
    }

    static class Second extends Returns {
        @Override
        int last(int x) {
            return x + 1;
        }
    }

    static class Third extends Returns {
        @Override
        int last(int x) {
            return x + 2;
        }
    }

    static int middle(Returns target, int x) {
        return target.last(x) + 1;
    }

    static void loop(Returns[] targets) {
        for (int i = 0; i < 100000; i++)
            sink += middle(targets[i % 3], i);
    }

    public static void main(String[] arguments) {
        Returns[] targets = {new Returns(), new Second(), new Third()};
        long end = System.nanoTime() + (long) (Double.parseDouble(arguments[0]) * 1e9);
        while (System.nanoTime() < end)
            loop(targets);
    }
}
