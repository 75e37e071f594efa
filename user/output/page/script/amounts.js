// SPDX-License-Identifier: GPL-2.0-only
// How much each node weighs in what the user has selected, and sums of that.
'use strict';

/**
 * @typedef {object} Choice
 * @property {number} event
 * @property {boolean} byWeight
 * @property {number} pid or -1
 * @property {number} thread or -1
 * @property {[number, number] | null} range
 *
 * @typedef {{all: Float64Array, old: Float64Array}} Weights the two parts of a Sum, by node
 */

// In a comparison `old` is the part of `all` that the old profile has.
class Sum {
  constructor() {
    this.all = 0;
    this.old = 0;
  }

  /**
   * @param {Weights} weights
   * @param {number} node
   */
  add(weights, node) {
    this.all += weights.all[node];
    this.old += weights.old[node];
  }

  // Rounding may leave a speck of what is all old.
  get new() {
    return this.all - this.old > this.all * 1e-12 ? this.all - this.old : 0;
  }
}

class Amounts {
  /**
   * @param {Profile} profile
   * @param {Choice} choice
   */
  constructor(profile, choice) {
    this.profile = profile;
    this.byWeight = choice.byWeight;
    this.isTime = choice.byWeight && profile.head.events[choice.event].isTime;
    this.noun = choice.byWeight && profile.head.period ? profile.head.events[choice.event].unit.slice(0, -1) : 'sample';
    this.unit = this.isTime ? 'ms' : `${this.noun}s`;
    const { values, waits } = profile.valuesOf(choice.event, choice.byWeight);
    this.values = values;
    this.waits = waits;
    this.from = choice.range ? choice.range[0] : -Infinity;
    this.to = choice.range ? choice.range[1] : Infinity;
    this.threads = profile.head.threads.map(({ pid }, thread) =>
      (choice.pid < 0 || pid === choice.pid) && (choice.thread < 0 || thread === choice.thread));

    const nodes = profile.nodeFrame.length;
    /** @type {Weights} of the stacks that end at each node */
    this.own = { all: new Float64Array(nodes), old: new Float64Array(nodes) };
    this.addSamples();
    if (profile.head.compared) this.scaleOld();

    /** @type {Weights} of those that pass through it */
    this.through = { all: this.addUp(this.own.all), old: this.own.old };
    if (profile.head.compared) this.through.old = this.addUp(this.own.old);
    this.total = new Sum();
    this.byType = new Array(TYPES).fill(0);
    for (let node = 0; node < nodes; node++) {
      this.total.add(this.own, node);
      this.byType[profile.frameType[profile.nodeFrame[node]]] += this.own.all[node];
    }

    const pids = new Set(profile.head.threads.filter((_, i) => this.threads[i]).map(({ pid }) => pid));
    this.loadsAtAnyTime = profile.loads.filter(({ pid }) => pids.has(pid));
    this.loads = this.loadsAtAnyTime.filter(({ time }) => time >= this.from && time < this.to);
  }

  addSamples() {
    const { sampleTime, sampleNode, threadNodes, nodeEnd } = this.profile;
    const { own: { all }, values, from, to } = this;
    for (let i = 0; i < values.length; i++) {
      if (sampleTime[i] >= from && sampleTime[i] < to) all[sampleNode[i]] += values[i];
    }
    for (const i of this.waits) {
      const overlap = this.profile.overlap(i, from, to);
      // As a sample, a wait also counts in a range that begins while it lasts.
      all[sampleNode[i]] += this.byWeight ? overlap : Number(overlap > 0 && sampleTime[i] < from);
    }
    threadNodes.forEach((node, thread) => node < 0 || this.threads[thread] || all.fill(0, node, nodeEnd[node]));
  }

  scaleOld() {
    const { own: { all, old }, profile: { threadNodes: [, firstNew], head } } = this;
    const [before, after] = [all.subarray(0, firstNew), all.subarray(firstNew)].map((side) =>
      side.reduce((a, b) => a + b));
    for (let node = 0; node < firstNew; node++) old[node] = all[node] *= head.scaled ? after / before : 1;
  }

  /** @param {Float64Array} own */
  addUp(own) {
    const { nodeParent } = this.profile;
    const sums = own.slice();
    for (let node = sums.length - 1; node >= 0; node--) {
      if (nodeParent[node] >= 0) sums[nodeParent[node]] += sums[node];
    }
    return sums;
  }

  /** @param {number} amount */
  number(amount) {
    return countText(this.isTime ? amount / 1e6 : amount);
  }

  /** @param {number} amount */
  text(amount) {
    return this.isTime ? `${this.number(amount)} ms` : countOf(Math.round(amount), this.noun);
  }

  /**
   * New less old: in percentage points, or in amounts if unscaled.
   * @param {Sum} sum
   */
  change(sum) {
    const change = sum.new - sum.old;
    const size = Math.abs(change);
    const text = this.profile.head.scaled ? (100 * size / this.total.new).toFixed(2) : this.number(size);
    return /[1-9]/.test(text) ? (change < 0 ? '-' : '+') + text : text;
  }

  /**
   * What a table shows of a sum.
   * @param {Sum} sum
   */
  cells(sum) {
    const { head } = this.profile;
    if (!head.compared) return [shareText(sum.all, this.total.all), this.number(sum.all)];
    return [this.change(sum), ...[sum.old, sum.new].map((part) =>
      head.scaled ? shareText(part, this.total.new) : this.number(part))];
  }

  /** @param {string} title of the sum */
  headings(title) {
    return this.profile.head.compared ? [title, 'old', 'new'] : [title, this.unit];
  }

  /** @param {Sum} sum */
  describe(sum) {
    const { head } = this.profile;
    if (!head.compared) return `${this.text(sum.all)} (${shareText(sum.all, this.total.all)})`;
    const [change, old, now] = this.cells(sum);
    return `${change} ${head.scaled ? 'points' : this.unit}, from ${old} to ${now}`;
  }
}
