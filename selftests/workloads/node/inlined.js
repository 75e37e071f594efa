// SPDX-License-Identifier: GPL-2.0-only
// Spends its time in the three functions of helpers.js, which V8 inlines into driver().
// Usage: node inlined.js SECONDS, which prints "ready" once it is warm, and then uses that much CPU time
'use strict';

const {sixty, thirty, ten} = require('./helpers.js');

function driver(x) {
  x = sixty(x); // calls sixty
  x = thirty(x); // calls thirty
  return ten(x); // calls ten
}

function batch(x) {
  for (let i = 0; i < 300; i++) x = driver(x); // calls driver
  return x;
}

function main(seconds) {
  const start = process.cpuUsage();

  for (let x = 1; process.cpuUsage(start).user < seconds * 1e6;) x = batch(x); // calls batch
}

main(0.2);
console.log('ready');
main(Number(process.argv[2]));
