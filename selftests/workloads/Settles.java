// SPDX-License-Identifier: GPL-2.0-only
// Settles MILLISECONDS: makes choices in main() that a flight recording from before main() can spoil.

import java.util.TimeZone;

public class Settles {
    public static void main(String[] arguments) throws Exception {
        System.setProperty("user.timezone", "Asia/Tokyo");
        System.setProperty("java.net.preferIPv4Stack", "true");
        System.out.println(TimeZone.getDefault().getID() + " " + Thread.activeCount());

        Class<?> type = Class.forName("jdk.jfr.Recording");
        Object recording = type.getConstructor().newInstance();
        type.getMethod("setToDisk", boolean.class).invoke(recording, false);
        type.getMethod("start").invoke(recording);
        Thread.sleep(Long.parseLong(arguments[0]));
    }
}
