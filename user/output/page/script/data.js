// SPDX-License-Identifier: GPL-2.0-only
// The profile, read from what ../data.c wrote. Functions, frames, threads,
// nodes and samples are known by their numbers; times are in microseconds.
//
// Each thread's stacks are a tree of frames, under a node for its process and one
// for itself. Nodes are numbered in preorder, so a subtree is a run of them.
'use strict';

/**
 * @typedef {object} Options
 * @property {string} view
 * @property {number} event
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
 * @property {{name: string, unit: string, isTime: boolean, hasWaits: boolean, isLock: boolean,
 *   isUneven: boolean, hasClasses: boolean, isPlain: boolean}[]} events
 * @property {Thread[]} threads
 * @property {string[]} tiers
 *
 * @typedef {object} Load
 * @property {number} time
 * @property {number} frame
 * @property {number} pid
 * @property {number} subject the same for a first load and its recompilations, and for no other
 * @property {boolean} again it is a recompilation
 */

const APPROXIMATE_MARK = '~ ';
const TYPE_INLINED = 2;
const TYPE_NAMES = [
  'Interpreted', 'JIT compiled', 'Inlined', 'Native', 'C++', 'Kernel', 'Baseline JIT', 'Off CPU', 'Unknown',
];
// A leaf of this type is a thread's state if its event has waits, and else an object's class.
const TYPE_STATE = 7;
// The input does not tell how the code ran.
const TYPE_UNKNOWN = 8;
// The type of frames that stand for no code: processes, threads and [cut].
const TYPE_GROUP = TYPE_NAMES.length;
const TYPES = TYPE_GROUP + 1;
// From the slowest kind of JIT code to the kernel, then what is unknown or off the CPU.
const TYPE_ORDER = [0, 6, 1, 2, 4, 3, 5, TYPE_UNKNOWN, TYPE_STATE];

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
    /** @type {boolean[]} the line may be another, and so may the function if inlined */ this.frameApproximate = [];
    for (let left = input.number(); left; left--) {
      const frame = this.addFrame(input.number(), input.number(), input.number(), this.head.tiers[input.number()]);
      this.frameApproximate[frame] = input.number() > 0;
    }
    /** @type {Map<string, number>} */
    this.groups = new Map();

    /** @type {number[]} */ this.nodeFrame = [];
    /** @type {number[]} or -1 */ this.nodeParent = [];
    /** @type {number[]} the first node after its subtree */ this.nodeEnd = [];
    /** @type {number[]} */ this.nodeThread = [];
    // The node of each thread's process, which its own follows; or -1 without samples.
    this.threadNodes = this.head.threads.map(() => -1);
    const traces = this.readTraces(input);

    const samples = input.number();
    this.sampleNode = new Uint32Array(samples);
    this.sampleEvent = new Uint16Array(samples);
    this.sampleCount = new Float64Array(samples);
    this.sampleWeight = new Float64Array(samples);
    this.sampleTime = new Float64Array(samples);
    this.readSamples(input, traces);
    /** @type {{key: string, values: Float64Array, waits: number[]} | null} */
    this.lastValues = null;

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

  /**
   * Whether the sample may have been in another function than the frame's.
   * @param {number} frame
   */
  isDoubtful(frame) {
    return this.frameApproximate[frame] && this.frameType[frame] === TYPE_INLINED;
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
   * Returns the node at which each trace ends, and its event.
   * @param {Unpacker} input
   */
  readTraces(input) {
    const { nodeFrame, nodeParent, nodeEnd, nodeThread } = this;
    const numbers = new Uint32Array(input.number());
    const events = new Uint16Array(numbers.length);
    /** @type {number[]} */
    const path = [];
    /** @type {(frame: number, thread: number) => void} */
    const open = (frame, thread) => {
      nodeParent.push(path.length ? path[path.length - 1] : -1);
      nodeThread.push(thread);
      nodeEnd.push(0);
      path.push(nodeFrame.push(frame) - 1);
    };
    /** @param {number} depth */
    const closeTo = (depth) => {
      while (path.length > depth) nodeEnd[/** @type {number} */ (path.pop())] = nodeFrame.length;
    };

    for (let left = numbers.length, wasCut = 0; left; left--) {
      const trace = input.number();
      events[trace] = input.number();
      const thread = input.number();
      const cut = input.number();
      if (this.threadNodes[thread] < 0) {
        closeTo(wasCut = 0);
        this.threadNodes[thread] = nodeFrame.length;
        open(this.groupFrame(this.head.threads[thread].process), thread);
        open(this.groupFrame(this.head.threads[thread].label), thread);
      }
      closeTo(2 + wasCut + input.number());
      if (cut > wasCut) open(this.groupFrame('[cut]'), thread);
      for (let frames = input.number(); frames; frames--) open(input.number(), thread);
      numbers[trace] = path[path.length - 1];
      wasCut = cut;
    }
    closeTo(0);
    return { numbers, events };
  }

  /**
   * @param {Unpacker} input
   * @param {{numbers: Uint32Array, events: Uint16Array}} traces
   */
  readSamples(input, { numbers, events }) {
    const count = this.sampleNode.length;
    for (let i = 0; i < count; i++) {
      const trace = input.number();
      this.sampleNode[i] = numbers[trace];
      this.sampleEvent[i] = events[trace];
    }
    for (let i = 0; i < count; i++) this.sampleCount[i] = input.number();
    for (const column of [this.sampleWeight, this.sampleTime]) {
      for (let i = 0, value = 0; i < count; i++) column[i] = value += input.signed();
    }
  }

  /** @param {Unpacker} input */
  readLoads(input) {
    for (let left = input.number(), time = 0; left; left--) {
      time += input.signed();
      const frame = input.number();
      const { pid } = this.head.threads[input.number()];
      this.loads.push({ time, frame, pid, subject: input.number(), again: Boolean(input.number()) });
    }
  }

  /**
   * What each sample adds at its own time, and the samples that are waits. Those last
   * as long as they weigh, so by weight they add nothing at any one time.
   * @param {number} event
   * @param {boolean} byWeight
   */
  valuesOf(event, byWeight) {
    const { sampleEvent, sampleNode, nodeFrame, frameType, head: { events, compared } } = this;
    const key = `${event} ${byWeight}`;
    const all = byWeight ? this.sampleWeight : this.sampleCount;
    const { hasWaits, isLock } = events[event];
    const mayWait = (hasWaits || isLock) && !compared;
    if (events.length === 1 && !mayWait) return { values: all, waits: [] };
    if (this.lastValues && this.lastValues.key === key) return this.lastValues;

    this.lastValues = { key, values: new Float64Array(all.length), waits: [] };
    for (let i = 0; i < all.length; i++) {
      if (sampleEvent[i] !== event) continue;
      const isWait = mayWait && (isLock || frameType[nodeFrame[sampleNode[i]]] === TYPE_STATE);
      if (isWait) this.lastValues.waits.push(i);
      if (!isWait || !byWeight) this.lastValues.values[i] = all[i];
    }
    return this.lastValues;
  }

  /**
   * The nanoseconds of a wait that lie between two times.
   * @param {number} sample
   * @param {number} from
   * @param {number} to
   */
  overlap(sample, from, to) {
    const start = this.sampleTime[sample];
    return Math.max(0, Math.min(this.sampleWeight[sample], 1000 * (to - start)) - Math.max(0, 1000 * (from - start)));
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
    return this.frameTier[frame] || this.typeName(this.frameType[frame]) || '';
  }

  /** @param {number} type */
  typeName(type) {
    const { events } = this.head;
    if (type !== TYPE_STATE || !events.some((event) => event.hasClasses)) {
      return TYPE_NAMES[type];
    }
    return events.some((event) => event.hasWaits) ? `${TYPE_NAMES[type]} or class` : 'Class';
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
