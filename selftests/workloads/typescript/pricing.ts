// SPDX-License-Identifier: GPL-2.0-only
// Three kinds of function, each of which a minifier renames. They are small enough to be inlined.

type Step = (x: number) => number;

export function sixty(x: number): number { // defines sixty
  for (let i = 0; i < 600; i++) x = (Math.imul(x, 31) + i) & 0xfffffff; // in sixty
  return x;
}

export const thirty: Step = (x: number) => { // defines thirty
  for (let i = 0; i < 300; i++) x = (Math.imul(x, 31) + i) & 0xfffffff; // in thirty
  return x;
};

export const ten = function (x: number): number { // defines ten
  for (let i = 0; i < 100; i++) x = (Math.imul(x, 31) + i) & 0xfffffff; // in ten
  return x;
};
