// SPDX-License-Identifier: GPL-2.0-only
// Has the call graph of generations.js, and collects, deoptimizes and discards code all the time.
// Usage: node --expose-gc turnover.js LIFETIME_MS PAUSE_MS, which prints "ready" and runs until it is killed
//
// PAUSE_MS lie between two full collections.
// A generation's optimized code lives for LIFETIME_MS, is deoptimized, and lives as long again.
// Every other generation is one of six that come back, so that V8 compiles their flushed code again.
'use strict';

const vm = require('vm');

// V8 takes settings.step for a constant, and discards the code on the stack when the step changes.
const TEMPLATE = `(disturb => {
  const settings = {};
  function leafNNNN(x, turn) {
    if (turn === 0) disturb(settings);
    return ((x << 5) - x + (x >>> 3) + (settings.step | 0)) & 0xffffff;
  }
  function innerNNNN(x, turn) { return leafNNNN(x, turn) ^ leafNNNN(x + 1, 1); }
  return function outerNNNN(first) {
    let x = first;
    for (let i = 0; i < 50; i++) x = (x + innerNNNN(x, first + i)) & 0xffffff;
    return x;
  };
})`;

const [lifetime, pause] = process.argv.slice(2).map(Number);
const returning = new Map();
let deoptimizeAt = 0, collectAt = 0;

// In CPU time, so that a busy machine does not shorten the lives.
function now() {
  const {user, system} = process.cpuUsage();
  return (user + system) / 1000;
}

// A full collection with the generation on the stack, and a deoptimization once in its life.
function disturb(settings) {
  if (now() >= deoptimizeAt) {
    Object.setPrototypeOf(settings, {step: 1});
    deoptimizeAt = Infinity;
  }
  if (now() >= collectAt) {
    global.gc();
    collectAt = now() + pause;
  }
}

function drive0(code) {
  for (let i = 0; i < 10000; i++) code(i);
}

function drive1(code) {
  for (let i = 0; i < 10000; i++) code(i);
}

function drive2(code) {
  for (let i = 0; i < 10000; i++) code(i);
}

function make(number) {
  return vm.runInThisContext(TEMPLATE.replaceAll('NNNN', number), 'generation.js')(disturb);
}

function live(number, code) {
  const end = now() + 2 * lifetime;

  deoptimizeAt = now() + lifetime;
  do [drive0, drive1, drive2][number % 3](code); while (now() < end);
}

console.log('ready');
for (let number = 1000; ; number++) {
  const old = 100 + number % 6;

  live(number, make(number));
  if (!returning.has(old)) returning.set(old, make(old));
  live(old, returning.get(old));
}
