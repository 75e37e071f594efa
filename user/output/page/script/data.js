// SPDX-License-Identifier: GPL-2.0-only
// The profile, read from what ../data.c wrote. Functions, frames, threads,
// traces and samples are known by their numbers; times are in microseconds.
'use strict';

/**
 * @typedef {object} Options
 * @property {string} view
 * @property {boolean} byWeight
 * @property {boolean} perThread
 * @property {boolean} reverse
 * @property {boolean} icicle
 * @property {number} width 0 for the window's
 * @property {number} frameHeight
 * @property {number} minWidth
 * @property {boolean} minWidthIsPercent
 *
 * @typedef {{name: string, label: string, process: string, pid: number, tid: number}} Thread
 *
 * @typedef {object} Head
 * @property {string} title
 * @property {Options} options
 * @property {boolean} wholeMachine
 * @property {boolean} ordered
 * @property {boolean} compared its threads are the old profile and the new one
 * @property {boolean} scaled
 * @property {number} period in nanoseconds; 0 if weights are only counts
 * @property {number} wallTime
 * @property {number} start
 * @property {number} end
 * @property {[string, string, string][]} functions label, module and file
 * @property {Thread[]} threads
 * @property {string[]} tiers
 *
 * @typedef {{time: number, frame: number, pid: number, again: boolean}} Load
 */

const TYPE_NAMES = ['Interpreted', 'JIT compiled', 'Inlined', 'Native', 'C++', 'Kernel', 'Baseline JIT'];
// The type of frames that stand for no code: processes, threads and [cut].
const TYPE_GROUP = TYPE_NAMES.length;
const TYPES = TYPE_GROUP + 1;
// From the slowest kind of JIT code to the kernel.
const TYPE_ORDER = [0, 6, 1, 2, 4, 3, 5];

class Unpacker {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  number() {
    let value = 0;
    for (let unit = 1; ; unit *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * unit;
      if (!(byte & 128)) return value;
    }
  }

  signed() {
    const negative = this.bytes[this.at] & 1;
    const value = this.number();
    return negative ? -(value + 1) / 2 : value / 2;
  }

  /** @returns {Head} */
  head() {
    const size = this.number();
    this.at += size;
    return JSON.parse(new TextDecoder().decode(this.bytes.subarray(this.at - size, this.at)));
  }
}

class Profile {
  /** @param {Unpacker} input */
  constructor(input) {
    this.head = input.head();
    this.timed = this.head.period > 0 && !this.head.compared;
    this.labels = this.head.functions.map(([label]) => label);

    /** @type {number[]} */ this.frameFunction = [];
    /** @type {number[]} */ this.frameLine = [];
    /** @type {number[]} */ this.frameType = [];
    /** @type {string[]} */ this.frameTier = [];
    for (let left = input.number(); left; left--) {
      this.addFrame(input.number(), input.number(), input.number(), this.head.tiers[input.number()]);
    }
    /** @type {Map<string, number>} */
    this.groups = new Map();
    this.threadFrames = this.head.threads.map((thread) => this.groupFrame(thread.label));
    this.processFrames = this.head.threads.map((thread) => this.groupFrame(thread.process));

    const traces = input.number();
    this.traceThread = new Uint32Array(traces);
    // A trace's frames are those of `stacks` from its start to its end, root first.
    this.traceStart = new Uint32Array(traces);
    this.traceEnd = new Uint32Array(traces);
    // How many of them are the same as the last trace's.
    this.traceShared = new Uint32Array(traces);
    this.stacks = new Uint32Array(input.number() + traces);
    // In the order of their stacks, which is kind to the memory's caches.
    const numbers = this.readTraces(input);

    const samples = input.number();
    this.sampleTrace = new Uint32Array(samples);
    this.sampleCount = new Float64Array(samples);
    this.sampleWeight = new Float64Array(samples);
    this.sampleTime = new Float64Array(samples);
    this.readSamples(input, numbers);

    /** @type {Load[]} */
    this.loads = [];
    this.readLoads(input);
  }

  /**
   * @param {number} fn
   * @param {number} line
   * @param {number} type
   * @param {string} tier
   */
  addFrame(fn, line, type, tier) {
    this.frameLine.push(line);
    this.frameType.push(type);
    this.frameTier.push(tier);
    return this.frameFunction.push(fn) - 1;
  }

  /** @param {string} label */
  groupFrame(label) {
    let frame = this.groups.get(label);
    if (frame === undefined) {
      frame = this.addFrame(this.labels.push(label) - 1, 0, TYPE_GROUP, '');
      this.groups.set(label, frame);
    }
    return frame;
  }

  /**
   * Returns our number for each of the writer's.
   * @param {Unpacker} input
   */
  readTraces(input) {
    const numbers = new Uint32Array(this.traceThread.length);
    const cut = this.groupFrame('[cut]');
    for (let trace = 0, last = 0, at = 0; trace < numbers.length; trace++) {
      numbers[input.number()] = trace;
      this.traceThread[trace] = input.number();
      this.traceStart[trace] = at;
      const isCut = input.number();
      if (isCut) this.stacks[at++] = cut;

      const end = at + input.number();
      const shared = input.number();
      this.stacks.copyWithin(at, last, last + shared);
      if (trace && isCut === last - this.traceStart[trace - 1]) this.traceShared[trace] = isCut + shared;
      last = at;
      for (at += shared; at < end; at++) this.stacks[at] = input.number();
      this.traceEnd[trace] = end;
    }
    return numbers;
  }

  /**
   * @param {Unpacker} input
   * @param {Uint32Array} numbers
   */
  readSamples(input, numbers) {
    const count = this.sampleTrace.length;
    for (let i = 0; i < count; i++) this.sampleTrace[i] = numbers[input.number()];
    for (let i = 0; i < count; i++) this.sampleCount[i] = input.number();
    for (const column of [this.sampleWeight, this.sampleTime]) {
      for (let i = 0, value = 0; i < count; i++) column[i] = value += input.signed();
    }
  }

  /** @param {Unpacker} input */
  readLoads(input) {
    const seen = new Set();
    for (let left = input.number(), time = 0; left; left--) {
      time += input.signed();
      const frame = input.number();
      const { pid } = this.head.threads[input.number()];
      const key = pid * this.labels.length + this.frameFunction[frame];
      const moved = input.number();
      if (!moved && time >= this.head.start && time <= this.head.end) {
        this.loads.push({ time, frame, pid, again: seen.has(key) });
      }
      seen.add(key);
    }
  }

  /**
   * Its source file or, failing that, its module.
   * @param {number} fn
   */
  place(fn) {
    const [, module, file] = this.head.functions[fn] || ['', '', ''];
    return file || module;
  }

  /**
   * The compiler that made a frame's code or, failing that, its type.
   * @param {number} frame
   */
  tier(frame) {
    return this.frameTier[frame] || TYPE_NAMES[this.frameType[frame]] || '';
  }
}

/** @param {string} base64 */
async function readProfile(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);

  // @ts-expect-error TypeScript 4.8 does not know DecompressionStream.
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Profile(new Unpacker(new Uint8Array(await new Response(stream).arrayBuffer())));
}
