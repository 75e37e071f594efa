// SPDX-License-Identifier: GPL-2.0-only
// Makes generations of code of one shape, runs each and drops it, so that the next takes its
// addresses. Generation N is outerN > innerN > leafN, and only driveK calls it, where K is
// N modulo 3. Usage: java Generations SECONDS TURNS [LIFE]
// With LIFE, the main thread runs each generation for that many seconds, beside a thread that
// goes on with short ones. It prints "ready" once the first generation has been dropped.

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.function.IntUnaryOperator;

public class Generations extends ClassLoader {
    // Each unloading costs up to 4 ms of names, so a generation lasts 10 ms on any CPU.
    static final long SHORT_LIFE = 10_000_000;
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

    static void live(String template, int number, int turns, long life) throws Exception {
        byte[] bytes = template.replace("NNNN", Integer.toString(number)).getBytes(ISO_8859_1);
        Class<?> type = new Generations().defineClass(null, bytes, 0, bytes.length);
        IntUnaryOperator code = (IntUnaryOperator) type.getConstructor().newInstance();
        long end = System.nanoTime() + life;
        do {
            if (number % 3 == 0)
                drive0(code, turns);
            else if (number % 3 == 1)
                drive1(code, turns);
            else
                drive2(code, turns);
        } while (System.nanoTime() < end);
    }

    static void breed(String[] arguments, int first, long life) {
        long end = System.nanoTime() + (long) (Double.parseDouble(arguments[0]) * 1e9);
        try {
            String template = new String(Files.readAllBytes(Paths.get(
                Generations.class.getResource("Generations$Template.class").toURI())), ISO_8859_1);
            for (int number = first; System.nanoTime() < end && number < 10000; number++) {
                live(template, number, Integer.parseInt(arguments[1]), life);
                System.gc();
                if (number == 1000)
                    System.out.println("ready");
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    // A second copy of this class has drivers of its own, which each new generation deoptimizes.
    static void breedApart(String... arguments) {
        URL[] path = {Generations.class.getProtectionDomain().getCodeSource().getLocation()};
        try {
            new URLClassLoader(path, null).loadClass("Generations")
                .getMethod("main", String[].class).invoke(null, (Object) arguments);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] arguments) {
        if (arguments.length > 2) {
            new Thread(() -> breedApart(arguments[0], arguments[1]), "short lives").start();
            breed(arguments, 9000, (long) (Double.parseDouble(arguments[2]) * 1e9));
        } else {
            breed(arguments, 1000, SHORT_LIFE);
        }
    }
}
