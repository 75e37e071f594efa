// SPDX-License-Identifier: GPL-2.0-only
// Spends 60, 30 and 10% of its time in the functions of pricing.ts. The tests bundle the two files.
// Usage: node BUNDLE SECONDS, which prints "ready" once it is warm, and then uses that much CPU time

import {sixty, thirty, ten} from './pricing';

declare const process: any;

class Checkout {
  total: number;

  constructor(x: number) { // defines Checkout
    for (let i = 0; i < 300; i++) x = this.price(x); // calls price
    this.total = x;
  }

  price(x: number): number { // defines price
    x = sixty(x); // calls sixty
    x = thirty(x); // calls thirty
    return ten(x); // calls ten
  }
}

function serve(seconds: number): void { // defines serve
  const start = process.cpuUsage();

  for (let x = 1; process.cpuUsage(start).user < seconds * 1e6;) {
    x = new Checkout(x).total; // calls Checkout
  }
}

serve(0.15);
console.log('ready');
serve(Number(process.argv[2]));
