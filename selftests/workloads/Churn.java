// SPDX-License-Identifier: GPL-2.0-only
// Loads classes, has them compiled and drops them, until its input ends.
// For each line of that, it prints how many classes the JVM has unloaded.

import java.lang.management.ManagementFactory;
import java.util.Scanner;
import java.util.function.IntUnaryOperator;

public class Churn extends ClassLoader {
    static volatile int sink;

    public static class Guest implements IntUnaryOperator {
        @Override
        public int applyAsInt(int x) {
            synchronized (Churn.class) {
                return Integer.toString(x).hashCode();
            }
        }
    }

    static void churn() {
        try (var file = Churn.class.getResourceAsStream("Churn$Guest.class")) {
            byte[] bytes = file.readAllBytes();

            for (int round = 1;; round++) {
                Class<?> type = new Churn().defineClass(null, bytes, 0, bytes.length);
                var guest = (IntUnaryOperator) type.getConstructor().newInstance();

                for (int i = 0; i < 30000; i++)
                    sink = guest.applyAsInt(i);
                if (round % 20 == 0)
                    System.gc();
                Thread.sleep(10);
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 2; i++)
            new Thread(Churn::churn).start();
        for (Scanner in = new Scanner(System.in); in.hasNextLine(); in.nextLine())
            System.out.println(ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
        System.exit(0);
    }
}
