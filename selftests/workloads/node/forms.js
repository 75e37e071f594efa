// SPDX-License-Identifier: GPL-2.0-only
// Runs functions of every form that has its own kind of name or place.
// Usage: node forms.js SECONDS, which prints "ready" after the first round
'use strict';

const vm = require('vm');

function work() {
  let text = '';

  for (let i = 0; i < 3000; i++) text = String(i * 1.5);
  return text;
}

// These two are in strings because the linter is older than a class's fields.
const Shape = vm.runInThisContext(`work => class Shape {
  area = work();
  static #count() { work(); }
  constructor() { work(); Shape.#count(); }
  get size() { return work(); }
  *corners() { yield work(); }
  async later() { work(); }
  ['GET /users']() { work(); }
}`, 'shape.js')(work);
const makeClass = vm.runInThisContext('work => class { static made = work(); }', 'static.js');

const shelf = {deep: {}};
shelf.deep.assigned = function () { work(); };
const twins = [() => work(), () => work()];
const größe𝒳 = () => work();
const variables = Array.from({length: 90}, (_, i) => `v${i}`);
const crowded = vm.runInThisContext(
  `(function crowded(work) { let ${variables}; work(); return () => [${variables}]; })`, 'crowded.js');
const shifted = vm.runInThisContext(
  '(function shifted(work) { work(); })', {filename: '/a dir/shifted.js', lineOffset: 10, columnOffset: 5});
const breaks = vm.runInThisContext(
  '// €\r\n\r\u2028\n  (function breaks(work) { work(); })', 'breaks.js');
const evaluated = (0, eval)('(function evaluated(work) { work(); })');
const haystack = 'ab'.repeat(400);

function round() {
  const shape = new Shape();

  shape.size;
  shape.corners().next();
  shape.later();
  shape['GET /users']();
  shelf.deep.assigned();
  twins.forEach(twin => twin());
  größe𝒳();
  for (const run of [makeClass, crowded, shifted, breaks, evaluated]) run(work);
  /(a|b)+c/.test(haystack.slice(400));
}

round();
round();
console.log('ready');
for (const end = Date.now() + process.argv[2] * 1000; Date.now() < end;) round();
