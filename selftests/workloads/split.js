// SPDX-License-Identifier: GPL-2.0-only
// Spends 60, 30 and 10 percent of its time in three functions.
// Usage: node split.js [SECONDS]
//
// The three do the same work per turn, in integers, which an emulator runs
// quickly.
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
  const parts = [[sixty, 6], [thirty, 3], [ten, 1]];
  const end = Date.now() + seconds * 1000;
  let unit = 1000;
  let sum = 0;

  // Equal work at first has V8 optimize all three at about the same time.
  for (let i = 0; i < 300; i++) sum ^= parts[i % 3][0](unit);

  while (Date.now() < end) {
    for (const [work, share] of parts) sum ^= work(share * unit);
    // Rounds vary, or they could keep step with the sampling.
    unit = unit < 200000 ? unit + 1000 : 100000;
  }
  return sum;
}

main(Number(process.argv[2] ?? 3));
