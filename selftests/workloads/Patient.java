// SPDX-License-Identifier: GPL-2.0-only
// One thread waits for a monitor for five seconds, between the other's allocations.

public class Patient {
    static volatile Object sink;

    static void onlyAtFirst() {
        sink = new byte[1 << 24];
    }

    static void atBothEnds() {
        sink = new byte[1 << 24];
    }

    static void waitsThroughout() {
        synchronized (Patient.class) {
            sink = null;
        }
    }

    public static synchronized void main(String[] arguments) throws Exception {
        onlyAtFirst();
        atBothEnds();
        new Thread(Patient::waitsThroughout).start();
        Thread.sleep(5000);
        atBothEnds();
    }
}
