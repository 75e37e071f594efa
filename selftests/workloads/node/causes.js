// SPDX-License-Identifier: GPL-2.0-only
// causes.js CAUSE MILLISECONDS: has one planted reason for being slow, or none.
'use strict';

const [cause, time] = [process.argv[2], Number(process.argv[3])];
const kept = new Array(20000).fill(null);

function weigh(item) {
  let sum = 0;
  for (let i = 0; i < 500; i++) {
    sum = (sum + item.weight * i) | 0; // weigh
  }
  return sum;
}

function litter(start) {
  for (let i = 0; i < 500; i++) kept[(start + i) % kept.length] = { i, more: [i, start] };
  return (start + 500) % kept.length;
}

function repeat(work, milliseconds) {
  for (const end = Date.now() + milliseconds; Date.now() < end;) work();
}

if (cause === 'deopt') {
  for (let shape = 0; shape < 4; shape++) {
    const item = { [`field${shape}`]: 0, weight: 3 };
    repeat(() => weigh(item), time / 4);
  }
} else if (cause === 'stuck') {
  // V8 optimizes no function of more than about 60 KB of bytecode.
  const body = 'x = (x & 1023) + 7;'.repeat(12000);
  const vast = require('vm').runInThisContext(`\n\n(function vast(x) { ${body} return x; })`, 'vast.js');
  repeat(() => vast(1), time);
} else {
  let start = 0;
  const item = { weight: 3 };
  repeat(() => weigh(item) + (start = litter(start)), time);
}
console.log(JSON.stringify(process.execArgv));
