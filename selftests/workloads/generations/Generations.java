// SPDX-License-Identifier: GPL-2.0-only
// Makes generations of code of one shape, runs each and drops it, so that the next takes its
// addresses. Generation N is outerN > innerN > leafN, and only driveK calls it, where K is
// N modulo 3. Usage: java Generations SECONDS TURNS

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.function.IntUnaryOperator;

public class Generations extends ClassLoader {
    static int sink;

    public static class Template implements IntUnaryOperator {
        static int leafNNNN(int x) {
            return x * 31 + (x >>> 3);
        }

        static int innerNNNN(int x) {
            return leafNNNN(x) ^ leafNNNN(x + 1);
        }

        static int outerNNNN(int x) {
            for (int i = 0; i < 50; i++)
                x += innerNNNN(x);
            return x;
        }

        @Override
        public int applyAsInt(int x) {
            return outerNNNN(x);
        }
    }

    static void drive0(IntUnaryOperator code, int turns) {
        for (int i = 0; i < turns; i++)
            sink += code.applyAsInt(i);
    }

    static void drive1(IntUnaryOperator code, int turns) {
        for (int i = 0; i < turns; i++)
            sink += code.applyAsInt(i);
    }

    static void drive2(IntUnaryOperator code, int turns) {
        for (int i = 0; i < turns; i++)
            sink += code.applyAsInt(i);
    }

    static void live(String template, int number, int turns) throws Exception {
        byte[] bytes = template.replace("NNNN", Integer.toString(number)).getBytes(ISO_8859_1);
        Class<?> type = new Generations().defineClass(null, bytes, 0, bytes.length);
        IntUnaryOperator code = (IntUnaryOperator) type.getConstructor().newInstance();
        // Each unloading costs up to 4 ms of names, so a generation lasts 10 ms on any CPU.
        long end = System.nanoTime() + 10_000_000;
        do {
            if (number % 3 == 0)
                drive0(code, turns);
            else if (number % 3 == 1)
                drive1(code, turns);
            else
                drive2(code, turns);
        } while (System.nanoTime() < end);
    }

    public static void main(String[] arguments) throws Exception {
        long end = System.nanoTime() + (long) (Double.parseDouble(arguments[0]) * 1e9);
        String template = new String(
            Generations.class.getResourceAsStream("Generations$Template.class").readAllBytes(),
            ISO_8859_1);
        for (int number = 1000; System.nanoTime() < end && number < 10000; number++) {
            live(template, number, Integer.parseInt(arguments[1]));
            System.gc();
        }
    }
}
