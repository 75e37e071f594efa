// SPDX-License-Identifier: GPL-2.0-only
// steady.js ROUNDS: counts words in a map, and prints the CPU seconds of the rounds after the first third.
'use strict';

function round() {
  const counts = new Map();
  for (let i = 0; i < 20000; i++) {
    const word = `word${i * 7919 % 5003}`;
    counts.set(word, (counts.get(word) || 0) + 1);
  }
  return counts.size;
}

const rounds = Number(process.argv[2]);
let began;
let words = 0;
for (let i = 0; i < rounds; i++) {
  if (i === Math.floor(rounds / 3)) began = process.cpuUsage();
  words += round();
}
const { user, system } = process.cpuUsage(began);
console.log((user + system) / 1e6, words);
