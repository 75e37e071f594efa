// SPDX-License-Identifier: GPL-2.0-only
// Steady ROUNDS: counts words in a map, and prints the CPU seconds of the rounds after the first third.

using System;
using System.Collections.Generic;
using System.Diagnostics;

static class Steady
{
    static double Cpu() => Process.GetCurrentProcess().TotalProcessorTime.TotalSeconds;

    static int Round()
    {
        var counts = new Dictionary<string, int>();
        for (int i = 0; i < 20000; i++) {
            string word = "word" + i * 7919 % 5003;
            counts[word] = counts.GetValueOrDefault(word) + 1;
        }
        return counts.Count;
    }

    static void Main(string[] arguments)
    {
        long rounds = long.Parse(arguments[0]), words = 0;
        double began = 0;
        for (long i = 0; i < rounds; i++) {
            if (i == rounds / 3)
                began = Cpu();
            words += Round();
        }
        Console.WriteLine($"{(rounds > 0 ? Cpu() - began : 0)} {words}");
    }
}
