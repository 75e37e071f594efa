// SPDX-License-Identifier: GPL-2.0-only
// Samples and code loads, counted in equal stretches of time.
'use strict';

// A layer for each frame type of what is in focus, and one for all samples.
const TYPE_LAYERS = [...TYPE_ORDER, TYPE_GROUP];
const LAYER_ALL = TYPES;
const LAYERS = TYPES + 1;

class Lane {
  /**
   * @param {string} name
   * @param {number} bins
   */
  constructor(name, bins) {
    this.name = name;
    this.bins = bins;
    this.cells = new Float64Array(bins * LAYERS);
  }

  /**
   * @param {number} bin
   * @param {number} layer
   */
  at(bin, layer) {
    return this.cells[bin * LAYERS + layer];
  }

  /**
   * @param {number} bin
   * @param {number[]} layers
   */
  sum(bin, layers) {
    let sum = 0;
    for (let i = 0; i < layers.length; i++) sum += this.cells[bin * LAYERS + layers[i]];
    return sum;
  }

  /** @param {number[]} layers */
  most(layers) {
    return Math.max(...Array.from({ length: this.bins }, (_, bin) => this.sum(bin, layers)));
  }
}

class Bins {
  /**
   * Samples go by the type of their leaf or, with a focus, of its frame.
   * @param {Amounts} amounts
   * @param {[number, number]} axis
   * @param {number} most bins
   * @param {{focus: Match, all: Bins}} [part] `all` are the same bins without a focus
   */
  constructor(amounts, [from, to], most, part) {
    const { profile } = amounts;
    const focus = part ? part.focus : null;
    // With few samples in a bin, its height would be noise.
    const fitting = Math.floor((to - from) / (4 * profile.head.period / 1000));
    const wanted = Math.max(1, Math.min(most, Math.max(fitting, Math.floor(most / 8))));
    // Merged samples lie on a grid, and each bin must have equally many of its steps.
    const grid = profile.head.timeStep;
    this.step = grid ? Math.ceil((to - from) / wanted / grid) * grid : (to - from) / wanted;
    this.origin = grid ? Math.floor(from / grid) * grid : from;
    this.count = grid ? Math.ceil((to - this.origin) / this.step) : wanted;
    this.from = from;
    this.to = to;

    this.samples = new Lane(amounts.unit.title, this.count);
    this.addSamples(amounts, focus);
    for (let bin = 0; bin < this.count; bin++) {
      this.samples.cells[bin * LAYERS + LAYER_ALL] = (part ? part.all : this).samples.sum(bin, TYPE_LAYERS);
    }

    this.fresh = new Lane('New code', this.count);
    this.again = new Lane('Recompiled', this.count);
    this.loads = amounts.loadsAtAnyTime.filter(({ time, frame }) =>
      time >= from && time <= to && (!focus || focus.functions[profile.frameFunction[frame]]));
    for (const { time, frame, again } of this.loads) {
      (again ? this.again : this.fresh).cells[this.at(time) * LAYERS + profile.frameType[frame]]++;
    }
  }

  /** @param {number} time */
  at(time) {
    return Math.min(this.count - 1, Math.floor((time - this.origin) / this.step));
  }

  /** @param {number} bin */
  startOf(bin) {
    return Math.min(this.to, Math.max(this.from, this.origin + bin * this.step));
  }

  /**
   * The layer of each trace, or -1 if it is not selected or not in focus.
   * @param {Amounts} amounts
   * @param {Match | null} focus
   */
  layersOf({ selected, profile: { frameType }, stacks: { traceNode, nodeFrame } }, focus) {
    const layers = new Int8Array(traceNode.length).fill(-1);
    for (let trace = 0; trace < layers.length; trace++) {
      const node = traceNode[trace];
      if (selected[trace]) layers[trace] = focus ? focus.types[node] : frameType[nodeFrame[node]];
    }
    return layers;
  }

  /**
   * By weight, a wait is spread over the bins that it lasts through.
   * @param {Amounts} amounts
   * @param {Match | null} focus
   */
  addSamples(amounts, focus) {
    const { profile: { samples: rows }, choice: { byWeight } } = amounts;
    const { from, to, origin, step, count, samples: { cells } } = this;
    const { trace, time, isWait } = rows;
    const values = byWeight ? rows.weight : rows.count;
    const layers = this.layersOf(amounts, focus);

    for (let i = 0; i < values.length; i++) {
      const layer = layers[trace[i]];
      if (layer < 0 || time[i] >= to) continue;
      if (byWeight && isWait[trace[i]]) {
        const last = this.at(time[i] + values[i] / 1000);
        for (let bin = Math.max(0, this.at(time[i])); bin <= last; bin++) {
          cells[bin * LAYERS + layer] += rows.overlap(i, this.startOf(bin), this.startOf(bin + 1));
        }
      } else if (time[i] >= from) {
        cells[Math.min(count - 1, (time[i] - origin) / step | 0) * LAYERS + layer] += values[i];
      }
    }
  }
}
