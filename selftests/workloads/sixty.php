<?php
// SPDX-License-Identifier: GPL-2.0-only
// Spends its time in one function. Usage: php sixty.php SECONDS

function sixty(int $x): int
{
    for ($i = 0; $i < 100000; $i++) {
        $x = ($x * 31 + $i) % 1000003;
    }
    return $x;
}

$x = 1;
for ($stop = microtime(true) + $argv[1]; microtime(true) < $stop;) {
    $x = sixty($x);
}
