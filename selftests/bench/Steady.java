// SPDX-License-Identifier: GPL-2.0-only
// Steady ROUNDS: counts words in a map, and prints the CPU seconds of the rounds after the first third.
// Without ROUNDS, it does that for each number in its input.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.HashMap;

public class Steady {
    static long cpu() {
        return ((com.sun.management.OperatingSystemMXBean)
            ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
    }

    static int round() {
        HashMap<String, Integer> counts = new HashMap<>();
        for (int i = 0; i < 20000; i++)
            counts.merge("word" + i * 7919 % 5003, 1, Integer::sum);
        return counts.size();
    }

    static void measure(long rounds) {
        long began = 0, words = 0;
        for (long i = 0; i < rounds; i++) {
            if (i == rounds / 3)
                began = cpu();
            words += round();
        }
        System.out.println((rounds > 0 ? cpu() - began : 0) / 1e9 + " " + words);
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0)
            measure(Long.parseLong(arguments[0]));
        else
            new BufferedReader(new InputStreamReader(System.in)).lines()
                .forEach(line -> measure(Long.parseLong(line)));
    }
}
