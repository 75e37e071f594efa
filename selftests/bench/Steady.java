// SPDX-License-Identifier: GPL-2.0-only
// Steady JOB ROUNDS: repeats one of Jobs, and prints the CPU seconds of the rounds after the first third.
// Without ROUNDS, it does that for each number in its input.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;

public class Steady {
    static long cpu() {
        return ((com.sun.management.OperatingSystemMXBean)
            ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
    }

    static void measure(Jobs.Job job, long rounds) throws Exception {
        long began = 0, sum = 0;
        for (long i = 0; i < rounds; i++) {
            if (i == rounds / 3)
                began = cpu();
            sum += job.round();
        }
        System.out.println((rounds > 0 ? cpu() - began : 0) / 1e9 + " " + sum);
    }

    public static void main(String[] arguments) throws Exception {
        Jobs.Job job = Jobs.named(arguments[0]);
        if (arguments.length > 1) {
            measure(job, Long.parseLong(arguments[1]));
            return;
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;)
            measure(job, Long.parseLong(line));
    }
}
