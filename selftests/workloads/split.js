// SPDX-License-Identifier: GPL-2.0-only
// Spends 60, 30 and 10 percent of its time in three functions.
// Usage: node split.js [SECONDS], to run until that much real time and CPU time have passed
//
// The three work in integers, which an emulator runs quickly. They take turns by
// the CPU clock, because an emulator runs equal loops at unequal speeds.
'use strict';

function sixty(turns) {
  let x = 1;
  for (let i = 0; i < turns; i++) x = (Math.imul(x, 31) + i) & 0xfffffff;
  return x;
}

function thirty(turns) {
  let x = 2;
  for (let i = 0; i < turns; i++) x = (Math.imul(x, 31) + i) & 0xfffffff;
  return x;
}

function ten(turns) {
  let x = 3;
  for (let i = 0; i < turns; i++) x = (Math.imul(x, 31) + i) & 0xfffffff;
  return x;
}

// Calls through one site that sees three targets, so V8 inlines none of them.
function main(seconds) {
  const parts = [[sixty, 6], [thirty, 3], [ten, 1]].map(([work, share]) => ({work, share, used: 0}));
  const end = Date.now() + seconds * 1000;
  let sum = 0;

  // Equal work at first has V8 optimize all three at about the same time.
  for (let i = 0; i < 300; i++) sum ^= parts[i % 3].work(1000);

  // The second condition keeps up the number of samples on a busy machine.
  for (let turns = 3000, now = cpuSeconds(); Date.now() < end || now < seconds;) {
    const next = parts.reduce((a, b) => b.used / b.share < a.used / a.share ? b : a);

    // Reading the clock after every call would take 5% of the time in an emulator.
    for (let i = 0; i < 10; i++) sum ^= next.work(turns);
    next.used -= now;
    now = cpuSeconds();
    next.used += now;
    // Turns vary, or they could keep step with the sampling.
    turns = turns < 1000000 ? turns + 70000 : 500000;
  }
  return sum;
}

function cpuSeconds() {
  const {user, system} = process.cpuUsage();
  return (user + system) / 1e6;
}

main(Number(process.argv[2] ?? 3));
