// SPDX-License-Identifier: GPL-2.0-only
// The table that ../samples.c wrote. A row may stand for many samples of one trace. There can be
// millions of rows, so only a range of time and the timeline go through them.
'use strict';

class Samples {
  /**
   * @param {Unpacker} input
   * @param {Profile} profile whose traces have been read
   */
  constructor(input, { head, stacks, frameType, traceEvent }) {
    const rows = input.number();
    const trace = this.trace = new Uint32Array(rows);
    const count = this.count = new Float64Array(rows);
    const weight = this.weight = new Float64Array(rows);
    const time = this.time = new Float64Array(rows);
    const traceCount = this.traceCount = new Float64Array(traceEvent.length);
    const traceWeight = this.traceWeight = new Float64Array(traceEvent.length);

    for (let i = 0, last = 0; i < rows; i++) last = trace[i] = input.signed() + (head.timeStep ? last : 0);
    for (let i = 0; i < rows; i++) traceCount[trace[i]] += count[i] = input.number();
    // A weight is written plus one, or as 0 if each sample weighs as much as in the last row that tells.
    for (let i = 0, unit = 0; i < rows; i++) {
      const written = input.number();
      traceWeight[trace[i]] += weight[i] = written ? written - 1 : unit * count[i];
      if (written && written <= 2 ** 52 && weight[i] % count[i] === 0) unit = weight[i] / count[i];
    }
    for (let i = 0, value = 0; i < rows; i++) time[i] = value += input.signed();

    // Whether each trace's samples are waits, which last as long as they weigh.
    this.isWait = traceEvent.map((event, i) => Number(head.events[event].isLock ||
      (head.events[event].hasWaits && frameType[stacks.nodeFrame[stacks.traceNode[i]]] === TYPE_STATE)));
  }

  /**
   * The nanoseconds of a wait that lie between two times.
   * @param {number} row
   * @param {number} from
   * @param {number} to
   */
  overlap(row, from, to) {
    const start = this.time[row];
    return Math.max(0, Math.min(this.weight[row], 1000 * (to - start)) - Math.max(0, 1000 * (from - start)));
  }

  /**
   * The amount of each trace in a range. The caller must not change the result.
   * @param {boolean} byWeight
   * @param {[number, number] | null} range
   */
  byTrace(byWeight, range) {
    if (!range) return byWeight ? this.traceWeight : this.traceCount;
    const { trace, time, isWait } = this;
    const [from, to] = range;
    const values = byWeight ? this.weight : this.count;
    const sums = new Float64Array(isWait.length);
    for (let i = 0; i < values.length; i++) {
      if (time[i] >= to) continue;
      if (byWeight && isWait[trace[i]]) sums[trace[i]] += this.overlap(i, from, to);
      // As a sample, a wait also counts in a range that begins while it lasts.
      else if (time[i] >= from || (isWait[trace[i]] && this.overlap(i, from, to))) sums[trace[i]] += values[i];
    }
    return sums;
  }
}
