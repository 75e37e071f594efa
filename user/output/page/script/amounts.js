// SPDX-License-Identifier: GPL-2.0-only
// How much each trace weighs in what the user has selected, and sums of that.
'use strict';

/**
 * @typedef {object} Choice
 * @property {boolean} byWeight
 * @property {number} pid or -1
 * @property {number} thread or -1
 * @property {[number, number] | null} range
 */

// In a comparison `old` is the part of `all` that the old profile has.
class Sum {
  constructor() {
    this.all = 0;
    this.old = 0;
  }

  /**
   * @param {Amounts} amounts
   * @param {number} trace
   */
  add(amounts, trace) {
    this.all += amounts.of[trace];
    this.old += amounts.old[trace];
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
    this.isTime = choice.byWeight && profile.head.period > 0;
    this.unit = this.isTime ? 'ms' : 'samples';
    this.values = choice.byWeight ? profile.sampleWeight : profile.sampleCount;
    this.from = choice.range ? choice.range[0] : -Infinity;
    this.to = choice.range ? choice.range[1] : Infinity;
    this.threads = profile.head.threads.map(({ pid }, thread) =>
      (choice.pid < 0 || pid === choice.pid) && (choice.thread < 0 || thread === choice.thread));

    this.of = new Float64Array(profile.traceThread.length);
    this.old = new Float64Array(this.of.length);
    this.addSamples();
    if (profile.head.compared) this.scaleOld();

    this.total = new Sum();
    this.byType = new Array(TYPES).fill(0);
    // The traces that weigh anything.
    this.traces = new Uint32Array(this.of.length);
    this.listTraces();

    const pids = new Set(profile.head.threads.filter((_, i) => this.threads[i]).map(({ pid }) => pid));
    this.loadsAtAnyTime = profile.loads.filter(({ pid }) => pids.has(pid));
    this.loads = this.loadsAtAnyTime.filter(({ time }) => time >= this.from && time < this.to);
  }

  addSamples() {
    const { sampleTime, sampleTrace } = this.profile;
    const { of, values, from, to } = this;
    for (let i = 0; i < values.length; i++) {
      if (sampleTime[i] >= from && sampleTime[i] < to) of[sampleTrace[i]] += values[i];
    }
  }

  scaleOld() {
    const { traceThread, head } = this.profile;
    const sides = [0, 0];
    this.of.forEach((amount, trace) => {
      sides[traceThread[trace]] += amount;
    });
    const scale = head.scaled ? sides[1] / sides[0] : 1;
    traceThread.forEach((side, trace) => {
      if (!side) this.old[trace] = this.of[trace] *= scale;
    });
  }

  listTraces() {
    const { traceThread, traceEnd, stacks, frameType } = this.profile;
    let count = 0;
    for (let trace = 0; trace < this.of.length; trace++) {
      if (!this.of[trace] || !this.threads[traceThread[trace]]) continue;
      this.traces[count++] = trace;
      this.total.add(this, trace);
      this.byType[frameType[stacks[traceEnd[trace] - 1]]] += this.of[trace];
    }
    this.traces = this.traces.subarray(0, count);
  }

  /** @param {number} amount */
  number(amount) {
    return countText(this.isTime ? amount / 1e6 : amount);
  }

  /** @param {number} amount */
  text(amount) {
    return this.isTime ? `${this.number(amount)} ms` : countOf(Math.round(amount), 'sample');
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

// Some functions, and the traces that have one of them.
class Match {
  /**
   * @param {Graph} graph
   * @param {(label: string, fn: number) => boolean} test
   */
  constructor(graph, test) {
    const { labels, frameFunction, frameType, traceStart, traceEnd, traceShared, traceThread, stacks } = graph.profile;
    this.functions = labels.map(test);
    const frames = new Uint8Array(frameFunction.map((fn) => Number(this.functions[fn])));
    const threads = graph.roots.map((roots) => roots.some((frame) => frames[frame]));

    // The type of each trace's innermost matching frame, or -1.
    this.types = new Int8Array(traceStart.length);
    /** @type {number[]} the levels of the trace's matching frames */
    const levels = [];
    for (let trace = 0; trace < this.types.length; trace++) {
      const start = traceStart[trace];
      while (levels.length && levels[levels.length - 1] >= traceShared[trace]) levels.pop();
      for (let at = start + traceShared[trace]; at < traceEnd[trace]; at++) {
        if (frames[stacks[at]]) levels.push(at - start);
      }
      if (levels.length) this.types[trace] = frameType[stacks[start + levels[levels.length - 1]]];
      else this.types[trace] = threads[traceThread[trace]] ? TYPE_GROUP : -1;
    }
  }

  /** @param {Amounts} amounts */
  sum(amounts) {
    const sum = new Sum();
    for (const trace of amounts.traces) {
      if (this.types[trace] >= 0) sum.add(amounts, trace);
    }
    return sum;
  }
}

/**
 * Names are full of brackets, so the text counts as it stands, and also as a
 * regular expression if it is one.
 * @param {string} text
 * @returns {(label: string) => boolean}
 */
function searchTest(text) {
  const flags = text === text.toLowerCase() ? 'i' : '';
  const literal = new RegExp(escapeRegex(text), flags);
  try {
    const pattern = new RegExp(text, flags);
    return (label) => literal.test(label) || pattern.test(label);
  } catch {
    return (label) => literal.test(label);
  }
}

/** @param {string} text */
function escapeRegex(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
