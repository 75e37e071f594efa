// SPDX-License-Identifier: GPL-2.0-only
// How much each node weighs in what the user has selected, and sums of that.
'use strict';

/**
 * @typedef {object} Choice
 * @property {number} event
 * @property {boolean} byWeight
 * @property {boolean} own
 * @property {boolean} pools
 * @property {number} pid or -1
 * @property {number} thread or -1
 * @property {[number, number] | null} range
 *
 * @typedef {{all: Float64Array, old: Float64Array}} Weights the two parts of a Sum, by node
 * @typedef {{heading: string, className: string}} Column
 */

// In a comparison `old` is the part of `all` that the old profile has.
class Sum {
  constructor(all = 0, old = 0) {
    this.all = all;
    this.old = old;
  }

  /**
   * @param {Weights} weights
   * @param {number} node
   */
  add(weights, node) {
    this.all += weights.all[node];
    this.old += weights.old[node];
  }

  /** @param {Sum} other */
  addSum(other) {
    this.all += other.all;
    this.old += other.old;
  }

  /** @param {Sum} part of this sum */
  subtract(part) {
    const isAll = this.all - part.all <= this.all * 1e-9;
    this.all = isAll ? 0 : this.all - part.all;
    this.old = isAll ? 0 : Math.max(0, this.old - part.old);
  }

  // Rounding may leave a speck of what is all old.
  get new() {
    return this.all - this.old > this.all * 1e-12 ? this.all - this.old : 0;
  }

  // Outside a comparison, this is the whole amount.
  get change() {
    return this.new - this.old;
  }
}

class Amounts {
  /**
   * @param {Profile} profile
   * @param {Choice} choice
   */
  constructor(profile, choice) {
    const { head } = profile;
    this.profile = profile;
    this.choice = choice;
    this.stacks = profile.stacksFor(choice);
    this.event = head.events[choice.event];
    this.unit = unitOf(head, choice.event, choice.byWeight);
    this.threads = head.threads.map(({ pid }, thread) =>
      (choice.pid < 0 || pid === choice.pid) && (choice.thread < 0 || thread === choice.thread));

    const { nodeFrame } = this.stacks;
    // Whether each trace is of the chosen event and threads.
    this.selected = this.selectTraces();
    this.byTrace = profile.samples.byTrace(choice.byWeight, choice.range);
    /** @type {Weights} of the stacks that end at each node */
    this.own = { all: this.weighLeaves(), old: new Float64Array(nodeFrame.length) };
    this.oldScale = head.compared ? this.scaleOld() : 1;
    /** @type {Weights} of those that pass through it */
    this.through = { all: this.addUp(this.own.all), old: head.compared ? this.addUp(this.own.old) : this.own.old };
    this.total = new Sum();
    for (const node of this.stacks.threadNodes.filter((each) => each >= 0)) this.total.add(this.through, node);
    this.byType = this.addUpTypes();

    const { range } = choice;
    const pids = this.pids = new Set(head.threads.filter((_, i) => this.threads[i]).map(({ pid }) => pid));
    this.loadsAtAnyTime = this.threads.every(Boolean) ? profile.loads :
      profile.loads.filter(({ pid }) => pids.has(pid));
    this.loads = range ? this.loadsAtAnyTime.filter(({ time }) => time >= range[0] && time < range[1]) :
      this.loadsAtAnyTime;
  }

  selectTraces() {
    const { threads, choice: { event }, profile: { traceEvent }, stacks: { traceNode, nodeThread } } = this;
    const selected = new Uint8Array(traceNode.length);
    for (let trace = 0; trace < selected.length; trace++) {
      if (traceEvent[trace] === event && threads[nodeThread[traceNode[trace]]]) selected[trace] = 1;
    }
    return selected;
  }

  weighLeaves() {
    const { byTrace, selected, stacks: { traceNode, nodeFrame } } = this;
    const byNode = new Float64Array(nodeFrame.length);
    for (let trace = 0; trace < byTrace.length; trace++) {
      if (selected[trace]) byNode[traceNode[trace]] += byTrace[trace];
    }
    return byNode;
  }

  // Returns the amount of the leaves of each type.
  addUpTypes() {
    const { own: { all }, profile: { frameType }, stacks: { nodeFrame } } = this;
    const sums = new Float64Array(TYPES);
    for (let node = 0; node < all.length; node++) sums[frameType[nodeFrame[node]]] += all[node];
    return sums;
  }

  // Returns the factor by which the old profile's amounts are multiplied.
  scaleOld() {
    const { own: { all, old }, stacks: { threadNodes: [, firstNew] } } = this;
    const [before, after] = [all.subarray(0, firstNew), all.subarray(firstNew)].map((side) =>
      side.reduce((a, b) => a + b, 0));
    const scale = this.profile.head.scaled && before && after ? after / before : 1;
    for (let node = 0; node < firstNew; node++) old[node] = all[node] *= scale;
    return scale;
  }

  /** @param {Float64Array} own */
  addUp(own) {
    const { nodeParent } = this.stacks;
    const sums = own.slice();
    for (let node = sums.length - 1; node >= 0; node--) {
      if (nodeParent[node] >= 0) sums[nodeParent[node]] += sums[node];
    }
    return sums;
  }

  /** @param {number} type */
  typeName(type) {
    return type === TYPE_STATE && this.event.hasClasses ? 'Class' : TYPE_NAMES[type];
  }

  /**
   * New less old: in percentage points, or in amounts if unscaled.
   * @param {number} change
   * @param {boolean} withUnit
   */
  changeText(change, withUnit) {
    const size = Math.abs(change);
    const text = !this.profile.head.scaled ? (withUnit ? this.unit.text : this.unit.number)(size) :
      `${(100 * size / this.total.new).toFixed(2)}${withUnit ? ' points' : ''}`;
    return /[1-9]/.test(text) ? (change < 0 ? '-' : '+') + text : text;
  }

  /**
   * What a table shows of a sum.
   * @param {Sum} sum
   */
  cells(sum) {
    const { profile: { head }, unit: { number }, total } = this;
    if (!head.compared) return [shareText(sum.all, total.all), number(sum.all)];
    const change = this.changeText(sum.change, false);
    if (!head.scaled) return [change, number(sum.old), number(sum.new)];
    return [
      change,
      shareText(sum.old, total.old), number(sum.old / this.oldScale),
      shareText(sum.new, total.new), number(sum.new),
    ];
  }

  /**
   * The columns of those cells. The style sheet gives each class a width.
   * @param {string} title of the sum
   * @returns {Column[]}
   */
  columns(title) {
    const { profile: { head }, unit: { name } } = this;
    const amount = { heading: name, className: 'amount' };
    if (!head.compared) return [{ heading: title, className: 'share' }, amount];
    const change = { heading: `${title} ±${head.scaled ? 'points' : name}`, className: 'change' };
    return [change, ...['old', 'new'].flatMap((heading) =>
      head.scaled ? [{ heading, className: 'share' }, amount] : [{ heading, className: 'amount' }])];
  }

  /** @param {Sum} sum */
  describe(sum) {
    const { profile: { head }, unit: { text }, total } = this;
    if (!head.compared) return `${text(sum.all)} (${shareText(sum.all, total.all)})`;
    return `${this.changeText(sum.change, true)}, ` +
      `from ${text(sum.old / this.oldScale)} (${shareText(sum.old, total.old)}) ` +
      `to ${text(sum.new)} (${shareText(sum.new, total.new)})`;
  }
}
