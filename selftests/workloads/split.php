<?php
// SPDX-License-Identifier: GPL-2.0-only
// Spends 60, 30 and 10 percent of its time in three functions.
// Usage: php split.php [SECONDS], to work for that much CPU time
//
// The three take turns by the CPU clock, because an emulator or a busy machine
// runs equal loops at unequal speeds. Each has its own loop, because the tracing
// JIT names a trace after the function in which the trace starts.

function sixty(int $x, int $turns): int
{
    for ($i = 0; $i < $turns; $i++) $x = ($x * 31 + $i) & 0xfffffff;
    return $x;
}

function thirty(int $x, int $turns): int
{
    for ($i = 0; $i < $turns; $i++) $x = ($x * 31 + $i) & 0xfffffff;
    return $x;
}

function ten(int $x, int $turns): int
{
    for ($i = 0; $i < $turns; $i++) $x = ($x * 31 + $i) & 0xfffffff;
    return $x;
}

function cpu_seconds(): float
{
    $usage = getrusage();
    return $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']
        + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e6;
}

function main(float $seconds): void
{
    $shares = ['sixty' => 6, 'thirty' => 3, 'ten' => 1];
    $usedPerShare = array_fill_keys(array_keys($shares), 0.0);
    $x = 1;
    $turns = 1000000;

    for ($now = cpu_seconds(), $end = $now + $seconds; $now < $end;) {
        $work = array_search(min($usedPerShare), $usedPerShare);
        $start = $now;
        $x = $work($x, $turns);
        $now = cpu_seconds();
        $usedPerShare[$work] += ($now - $start) / $shares[$work];
        // Turns vary, or they could keep step with the sampling.
        $turns = $turns < 4000000 ? $turns + 270000 : 2000000;
    }
}

main((float) ($argv[1] ?? 3));
