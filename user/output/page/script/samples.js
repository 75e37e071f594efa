// SPDX-License-Identifier: GPL-2.0-only
// The table that ../samples.c wrote. A row may stand for many samples of one trace. There can be
// millions of rows, so only a range of time and the timeline go through them.
'use strict';

/** @typedef {{byRow: Float64Array, byTrace: Float64Array}} Measure the counts or the weights */

class Samples {
  /**
   * @param {Unpacker} input
   * @param {Profile} profile whose traces have been read
   */
  constructor(input, { head, stacks, frameType, traceEvent }) {
    const rows = input.number();
    this.trace = new Uint32Array(rows);
    this.time = new Float64Array(rows);
    /** @type {Measure} */
    this.counts = { byRow: new Float64Array(rows), byTrace: new Float64Array(traceEvent.length) };

    this.readTraces(input, head.timeStep > 0);
    this.readCounts(input);
    this.readTimes(input);
    /** @type {Measure | Unpacker} the weights, or the input that still holds them */
    this.weightSource = input;

    // Whether each trace's samples are waits, which last as long as they weigh.
    this.isWait = traceEvent.map((event, i) => Number(head.events[event].isLock ||
      (head.events[event].hasWaits && frameType[stacks.nodeFrame[stacks.traceNode[i]]] === TYPE_STATE)));
  }

  /**
   * @param {Unpacker} input
   * @param {boolean} areMerged then each is written as a difference
   */
  readTraces(input, areMerged) {
    const { trace } = this;
    for (let i = 0, last = 0; i < trace.length; i++) {
      last = trace[i] = areMerged ? last + input.signed() : input.number();
    }
  }

  /** @param {Unpacker} input */
  readCounts(input) {
    const { trace, counts: { byRow, byTrace } } = this;
    for (let i = 0; i < byRow.length; i++) byTrace[trace[i]] += byRow[i] = input.number();
  }

  /** @param {Unpacker} input */
  readTimes(input) {
    const { time } = this;
    for (let i = 0, value = 0; i < time.length; i++) time[i] = value += input.signed();
  }

  /**
   * A weight is written plus one, or as 0 if each sample weighs as much as in the last row that tells.
   * @param {Unpacker} input
   */
  readWeights(input) {
    const { trace, counts: { byRow: count, byTrace: { length: traces } } } = this;
    const byRow = new Float64Array(count.length);
    const byTrace = new Float64Array(traces);
    for (let i = 0, unit = 0; i < byRow.length; i++) {
      const written = input.number();
      byTrace[trace[i]] += byRow[i] = written ? written - 1 : unit * count[i];
      if (written && written <= 2 ** 52 && byRow[i] % count[i] === 0) unit = byRow[i] / count[i];
    }
    return { byRow, byTrace };
  }

  // Most pages only ever count their samples, so the weights are read at their first use.
  get weights() {
    if (this.weightSource instanceof Unpacker) this.weightSource = this.readWeights(this.weightSource);
    return this.weightSource;
  }

  /** @param {boolean} byWeight */
  measure(byWeight) {
    return byWeight ? this.weights : this.counts;
  }

  /**
   * The nanoseconds of a wait that lie between two times.
   * @param {number} row
   * @param {number} from
   * @param {number} to
   */
  overlap(row, from, to) {
    const start = this.time[row];
    return Math.max(0, Math.min(this.weights.byRow[row], 1000 * (to - start)) - Math.max(0, 1000 * (from - start)));
  }

  /**
   * The amount of each trace in a range. The caller must not change the result.
   * @param {boolean} byWeight
   * @param {[number, number] | null} range
   */
  byTrace(byWeight, range) {
    if (!range) return this.measure(byWeight).byTrace;
    const [from, to] = range;
    const sums = this.addUpBeginnings(this.measure(byWeight).byRow, from, to);
    if (this.isWait.includes(1)) this.correctWaits(sums, byWeight, from, to);
    return sums;
  }

  /**
   * Adds up, by trace, the rows that begin between two times.
   * @param {Float64Array} values
   * @param {number} from
   * @param {number} to
   */
  addUpBeginnings(values, from, to) {
    const { trace, time } = this;
    const sums = new Float64Array(this.isWait.length);
    for (let i = 0; i < values.length; i++) {
      if (time[i] >= from && time[i] < to) sums[trace[i]] += values[i];
    }
    return sums;
  }

  /**
   * By weight, a wait counts for its part in the range. As a sample, it also counts in a range that
   * begins while it lasts.
   * @param {Float64Array} sums
   * @param {boolean} byWeight
   * @param {number} from
   * @param {number} to
   */
  correctWaits(sums, byWeight, from, to) {
    const { trace, time, isWait, counts: { byRow: count } } = this;
    if (byWeight) isWait.forEach((waits, i) => waits && (sums[i] = 0));
    for (let i = 0; i < trace.length; i++) {
      const overlap = isWait[trace[i]] && this.overlap(i, from, to);
      if (overlap && (byWeight || time[i] < from)) sums[trace[i]] += byWeight ? overlap : count[i];
    }
  }
}
