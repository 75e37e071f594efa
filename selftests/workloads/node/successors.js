// SPDX-License-Identifier: GPL-2.0-only
// Runs three workers, one after the other, so that each may get the addresses of the one before.
// Usage: node successors.js READER, which stops the process READER until the third worker is warm.
// The third worker prints "ready", and runs until it is killed.
'use strict';

const {Worker} = require('worker_threads');

const reader = Number(process.argv[2]);

// The workers differ only in their functions' names, so their code is laid out alike.
function start(name, isLast) {
  return new Worker(`
    function ${name}() { let x = 0; for (let i = 0; i < 20000; i++) x = (x + i) | 0; return x; }
    function drive(ms) { for (const end = Date.now() + ms; Date.now() < end;) ${name}(); }
    drive(150);
    require('worker_threads').parentPort.postMessage('warm');
    drive(${isLast ? 1e9 : 0});`, {eval: true});
}

process.kill(reader, 'SIGSTOP');
start('first').on('exit', () => start('other').on('exit', () => start('third', true).on('message', () => {
  process.kill(reader, 'SIGCONT');
  console.log('ready');
})));
