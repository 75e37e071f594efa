// SPDX-License-Identifier: GPL-2.0-only
// Works at the top level of a module, whose scope has a form of its own.
// Usage: node top-level.mjs, which prints "ready", and runs until it is killed

export let sum = 0;
const step = 3;
export const next = () => sum + step;

console.log('ready');
for (;;) sum = (sum + step) | 0;
