// SPDX-License-Identifier: GPL-2.0-only

import java.nio.file.Paths;
import java.time.Duration;
import jdk.jfr.Recording;

/**
 * Makes a flight recording that is easy to misread, in the file that it is given. It has allocated much before,
 * its period changes, and its stacks are deeper than the recorder's.
 */
public class Retuned {
    static volatile Object kept;
    static volatile long sum;

    static void spin() {
        for (long end = System.nanoTime() + 400_000_000L; System.nanoTime() < end;) {
            for (int i = 0; i < 100_000; i++)
                sum += i;
            kept = new byte[10_000];
        }
    }

    static void slowly() {
        spin();
    }

    static void quickly() {
        spin();
    }

    static void descend(int depth, Recording recording) {
        if (depth > 0) {
            descend(depth - 1, recording);
            return;
        }
        slowly();
        recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
        quickly();
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 10_000; i++)
            kept = new byte[100_000];
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ActiveSetting");
            recording.enable("jdk.ObjectAllocationSample");
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(20));
            recording.start();
            descend(100, recording);
            recording.stop();
            recording.dump(Paths.get(arguments[0]));
        }
    }
}
