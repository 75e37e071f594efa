// SPDX-License-Identifier: GPL-2.0-only
// Functions that are small enough to be inlined, in another file than their caller, inlined.js.
'use strict';

exports.sixty = function sixty(x) {
  for (let i = 0; i < 600; i++) x = (Math.imul(x, 31) + i) & 0xfffffff; // in sixty
  return x;
};

exports.thirty = function thirty(x) {
  for (let i = 0; i < 300; i++) x = (Math.imul(x, 31) + i) & 0xfffffff; // in thirty
  return x;
};

exports.ten = function ten(x) {
  for (let i = 0; i < 100; i++) x = (Math.imul(x, 31) + i) & 0xfffffff; // in ten
  return x;
};
