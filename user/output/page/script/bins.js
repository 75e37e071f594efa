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
    return layers.reduce((sum, layer) => sum + this.at(bin, layer), 0);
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
   * @param {Match | null} focus
   * @param {[number, number]} axis
   * @param {number} most bins
   */
  constructor(amounts, focus, [from, to], most) {
    const { profile } = amounts;
    // With few samples in a bin, its height would be noise.
    const fitting = Math.floor((to - from) / (4 * profile.head.period / 1000));
    this.count = Math.max(1, Math.min(most, Math.max(fitting, Math.floor(most / 8))));
    this.from = from;
    this.to = to;
    this.step = (to - from) / this.count;

    this.samples = new Lane('Samples', this.count);
    this.addSamples(amounts, focus);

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
    return Math.min(this.count - 1, Math.floor((time - this.from) / this.step));
  }

  /**
   * @param {Amounts} amounts
   * @param {Match | null} focus
   */
  addSamples({ profile, threads, values, waits, byWeight }, focus) {
    const { sampleTime, sampleNode, nodeThread, nodeFrame, frameType } = profile;
    const layers = new Int8Array(nodeFrame.length);
    for (let node = 0; node < layers.length; node++) {
      const type = focus ? focus.types[node] : frameType[nodeFrame[node]];
      if (!threads[nodeThread[node]]) layers[node] = -1;
      else layers[node] = type < 0 ? LAYER_ALL : type;
    }

    const { from, to, count, samples, samples: { cells } } = this;
    const rate = 1 / this.step;
    for (let i = 0; i < values.length; i++) {
      const time = sampleTime[i];
      const layer = layers[sampleNode[i]];
      if (layer < 0 || time < from || time > to) continue;
      cells[Math.min(count - 1, (time - from) * rate | 0) * LAYERS + layer] += values[i];
    }
    for (const i of byWeight ? waits : []) {
      const layer = layers[sampleNode[i]];
      const last = layer < 0 ? -1 : this.at(sampleTime[i] + profile.sampleWeight[i] / 1000);
      for (let bin = Math.max(0, this.at(sampleTime[i])); bin <= last; bin++) {
        cells[bin * LAYERS + layer] += profile.overlap(i, from + bin * this.step, from + (bin + 1) * this.step);
      }
    }
    for (let bin = 0; bin < count; bin++) cells[bin * LAYERS + LAYER_ALL] += samples.sum(bin, TYPE_LAYERS);
  }
}
