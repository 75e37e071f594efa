// SPDX-License-Identifier: GPL-2.0-only
// Compiles and runs many different functions. Usage: node functions.js COUNT
'use strict';

const vm = require('vm');

const PER_SCRIPT = 100;

function source(n) {
  return `function f${n}(turns) {
    let x = ${n};
    for (let i = 0; i < turns; i++) {
      x = (Math.imul(x, ${n % 89 + 3}) + i) & 0xfffffff;
      if (x % 7 === 0) x ^= ${n};
    }
    return x;
  }`;
}

for (let first = 0; first < Number(process.argv[2]); first += PER_SCRIPT) {
  const all = Array.from({length: PER_SCRIPT}, (_, i) => source(first + i));
  const script = `[${all.join(',\n')}]`;
  for (const f of vm.runInThisContext(script, `/srv/app/part${first}.js`)) {
    for (let call = 0; call < 20; call++) f(50);
  }
}
