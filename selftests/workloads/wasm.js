// SPDX-License-Identifier: GPL-2.0-only
// Runs one WebAssembly function, "count-down", first in Liftoff's code and then in Turbofan's.
// Usage: node wasm.js [NAME SECONDS], for another name and at least that much time
/* global WebAssembly */
'use strict';

const [name = 'count-down', seconds = 0] = process.argv.slice(2);
const end = Date.now() + seconds * 1000;

const sized = (bytes) => [bytes.length, ...bytes];
const text = (string) => sized([...Buffer.from(string)]);
const section = (id, ...bytes) => [id, ...sized(bytes)];

// No locals. loop: n = n - 1; again unless that is 0.
const BODY = [0, 0x03, 0x40, 0x20, 0, 0x41, 1, 0x6b, 0x22, 0, 0x0d, 0, 0x0b, 0x0b];
const MODULE = new Uint8Array([
  ...Buffer.from('\0asm'), 1, 0, 0, 0,
  ...section(1, 1, 0x60, 1, 0x7f, 0),
  ...section(3, 1, 0),
  ...section(7, 1, ...text('run'), 0, 0),
  ...section(10, 1, ...sized(BODY)),
  ...section(0, ...text('name'), ...section(1, 1, 0, ...text(name))),
]);

// A call stays in the tier that it began in.
const { run } = new WebAssembly.Instance(new WebAssembly.Module(MODULE)).exports;
for (let i = 0; i < 4 || Date.now() < end; i++) run(2e8);
