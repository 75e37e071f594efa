// SPDX-License-Identifier: GPL-2.0-only
// Samples and code loads, counted in equal stretches of time.
'use strict';

// A layer for each frame type of what is in focus, and one for all samples.
const TYPE_LAYERS = [...TYPE_ORDER, TYPE_GROUP];
const LAYER_ALL = TYPES;
const LAYERS = TYPES + 1;
const NO_LAYER = -1;
// Rows are added so many at a time. A browser keeps its compiled code for a function that is called
// often, but not for one long loop.
const BATCH = 4096;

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

/**
 * Returns the layer of each trace.
 * @param {Amounts} amounts
 * @param {Int8Array} types by node; -1 is for one that is not in focus
 */
function layersOf({ selected, stacks: { traceNode } }, types) {
  const layers = new Int8Array(traceNode.length);
  for (let trace = 0; trace < layers.length; trace++) {
    layers[trace] = selected[trace] ? types[traceNode[trace]] : NO_LAYER;
  }
  return layers;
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
    const layers = layersOf(amounts, focus ? focus.types : amounts.stacks.nodeTypes(profile.frameType));
    if (amounts.choice.byWeight && profile.samples.isWait.includes(1)) this.spreadWaits(profile.samples, layers);
    this.addAllSamples(this.samples, profile.samples, profile.samples.measure(amounts.choice.byWeight).byRow, layers);
    for (let bin = 0; bin < this.count; bin++) {
      this.samples.cells[bin * LAYERS + LAYER_ALL] = (part ? part.all : this).samples.sum(bin, TYPE_LAYERS);
    }

    this.fresh = new Lane('New code', this.count);
    this.again = new Lane('Recompiled', this.count);
    /** @type {Load[]} */
    this.loads = part ? part.focus.loadsAmong(part.all.loads) :
      amounts.loadsAtAnyTime.filter(({ time }) => time >= from && time <= to);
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
   * By weight, a wait is spread over the bins that it lasts through. Its trace then loses its layer.
   * @param {Samples} rows
   * @param {Int8Array} layers
   */
  spreadWaits(rows, layers) {
    const { trace, time, isWait, weights: { byRow: weight } } = rows;
    for (let i = 0; i < trace.length; i++) {
      const layer = layers[trace[i]];
      if (!isWait[trace[i]] || layer === NO_LAYER || time[i] >= this.to) continue;
      const last = this.at(time[i] + weight[i] / 1000);
      for (let bin = Math.max(0, this.at(time[i])); bin <= last; bin++) {
        this.samples.cells[bin * LAYERS + layer] += rows.overlap(i, this.startOf(bin), this.startOf(bin + 1));
      }
    }
    isWait.forEach((waits, i) => {
      if (waits) layers[i] = NO_LAYER;
    });
  }

  /**
   * @param {Lane} lane
   * @param {Samples} rows
   * @param {Float64Array} values by row
   * @param {Int8Array} layers
   */
  addAllSamples(lane, rows, values, layers) {
    for (let row = 0; row < values.length; row += BATCH) this.addSamples(lane, rows, values, layers, row);
  }

  /**
   * @param {Lane} lane
   * @param {Samples} rows
   * @param {Float64Array} values by row
   * @param {Int8Array} layers
   * @param {number} first of a batch of rows
   */
  addSamples({ cells }, { trace, time }, values, layers, first) {
    const { from, to, origin } = this;
    const last = this.count - 1;
    const rate = 1 / this.step;
    for (let i = first, end = Math.min(first + BATCH, values.length); i < end; i++) {
      const layer = layers[trace[i]];
      if (layer === NO_LAYER || time[i] < from || time[i] >= to) continue;
      // Half a microsecond keeps a time on a bin's edge from being rounded into the bin before.
      cells[Math.min(last, (time[i] - origin + 0.5) * rate | 0) * LAYERS + layer] += values[i];
    }
  }
}
