// SPDX-License-Identifier: GPL-2.0-only
// As Generations.java. Usage: node --expose-gc --max-inlined-bytecode-size=0 generations.js SECONDS
'use strict';

const vm = require('vm');

const TEMPLATE = `(() => {
  function leafNNNN(x) { return (Math.imul(x, 31) + (x >>> 3)) & 0xfffffff; }
  function innerNNNN(x) { return leafNNNN(x) ^ leafNNNN(x + 1); }
  return function outerNNNN(x) {
    for (let i = 0; i < 50; i++) x = (x + innerNNNN(x)) & 0xfffffff;
    return x;
  };
})()`;

function drive0(code) {
  for (let i = 0; i < 20000; i++) code(i);
}

function drive1(code) {
  for (let i = 0; i < 20000; i++) code(i);
}

function drive2(code) {
  for (let i = 0; i < 20000; i++) code(i);
}

function live(number) {
  const code = vm.runInThisContext(TEMPLATE.replaceAll('NNNN', number), 'generation.js');
  [drive0, drive1, drive2][number % 3](code);
}

const end = Date.now() + Number(process.argv[2]) * 1000;
for (let number = 1000; Date.now() < end; number++) {
  live(number);
  global.gc();
}
