// SPDX-License-Identifier: GPL-2.0-only
// A fixed amount of the work of Calls. Usage: Rounds COUNT

public class Rounds {
    public static void main(String[] args) {
        for (int left = Integer.parseInt(args[0]); left > 0; left--)
            Calls.round();
    }
}
