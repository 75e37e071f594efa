// SPDX-License-Identifier: GPL-2.0-only
// The profile, read from what ../data.c wrote. Functions, frames, threads, traces and nodes
// are known by their numbers; times are in microseconds.
'use strict';

/**
 * @typedef {object} Options
 * @property {string} view
 * @property {number} event
 * @property {boolean} byWeight
 * @property {boolean} perThread
 * @property {boolean} pools
 * @property {boolean} own
 * @property {boolean} reverse
 * @property {boolean} icicle
 * @property {number} width 0 for the window's
 * @property {number} frameHeight
 * @property {number} minWidth
 * @property {boolean} minWidthIsPercent
 *
 * @typedef {object} Thread
 * @property {string} name
 * @property {string} process its process's name
 * @property {string} label the text of its frame
 * @property {string} poolLabel
 * @property {string} processLabel
 * @property {number} pid
 * @property {number} tid
 *
 * @typedef {object} Head
 * @property {string} title
 * @property {Options} options
 * @property {boolean} showsProcesses each stack begins with a frame for its process
 * @property {boolean} embedsSource
 * @property {boolean} ordered
 * @property {boolean} compared its threads are the old profile and the new one
 * @property {boolean} scaled
 * @property {number} period in nanoseconds; 0 if weights are only counts
 * @property {boolean} isForeign another tool has recorded it, and has told nothing of its clock or its code
 * @property {boolean} lacksTimes although it has weights and threads
 * @property {number} wallTime 0 if the input has no date
 * @property {number} start
 * @property {number} end
 * @property {number} timeStep samples were merged within steps of this length; or 0
 * @property {[string, string, string, number][]} functions label, module, file and first line
 * @property {{name: string, unit: string, isCpu: boolean, isTime: boolean, hasWaits: boolean, isLock: boolean,
 *   isUneven: boolean, hasClasses: boolean, isPlain: boolean}[]} events
 * @property {Thread[]} threads
 * @property {Jit} jit
 * @property {string[]} texts what frames and traces refer to; the first is empty
 *
 * @typedef {object} Load
 * @property {number} time
 * @property {number} frame
 * @property {number} pid
 * @property {number} subject the same for a first load and its recompilations, and for no other
 * @property {boolean} again it is a recompilation
 *
 * @typedef {object} Mark a pause or a deoptimization
 * @property {number} kind see ../data.c
 * @property {number} time
 * @property {number} duration in nanoseconds
 * @property {number} pid
 * @property {number} frame where a deoptimization happened, or -1
 * @property {string} text
 */

const TYPE_COMPILED = 1;
const TYPE_INLINED = 2;
const TYPE_NAMES = [
  'Interpreted', 'JIT compiled', 'Inlined', 'Native', 'C++', 'Kernel', 'Baseline JIT', 'Off CPU', 'Unknown',
  'No own code',
];
// A leaf of this type is a thread's state if its event has waits, and else an object's class.
const TYPE_STATE = 7;
// The input does not tell how the code ran.
const TYPE_UNKNOWN = 8;
// The one frame, such as [compiler], that replaces a stack without any of the program's own.
const TYPE_STAND_IN = 9;
// The type of frames that stand for no code: processes, threads and [cut].
const TYPE_GROUP = TYPE_NAMES.length;
const TYPES = TYPE_GROUP + 1;
// From the slowest kind of JIT code to the kernel, then what is unknown or off the CPU.
const TYPE_ORDER = [0, 6, 1, 2, 4, 3, 5, TYPE_STAND_IN, TYPE_UNKNOWN, TYPE_STATE];

class Unpacker {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  /**
   * Most numbers fit in 28 bits, for which the quicker operations on integers do.
   * @returns {number}
   */
  number() {
    let value = 0;
    for (let shift = 0; shift < 28; shift += 7) {
      const byte = this.bytes[this.at++];
      value |= (byte & 127) << shift;
      if (!(byte & 128)) return value;
    }
    return value + this.number() * 2 ** 28;
  }

  signed() {
    const negative = this.bytes[this.at] & 1;
    const value = this.number();
    if (value < 2 ** 28) return value >> 1 ^ -negative;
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
    this.threaded = this.head.period > 0 && !this.head.compared;
    this.timed = this.threaded && !this.head.lacksTimes;
    this.labels = this.head.functions.map(([label]) => label);

    /** @type {number[]} */ this.frameFunction = [];
    /** @type {number[]} */ this.frameType = [];
    // The frames of groups and stand-ins come last, and have no entries in the following.
    /** @type {string[]} */ this.frameTier = [];
    /** @type {boolean[]} the line may be another, and so may the function if inlined */ this.frameApproximate = [];
    /** @type {number[]} see ../../../profile/own.h */ this.frameLayer = [];
    /** @type {number[]} */ this.frameLine = [];
    /** @type {string[]} the line's file, if it is not the function's */ this.frameInlinedFrom = [];
    /** @type {string[]} the line's text */ this.frameSource = [];
    /** @type {string[]} why the page lacks that text */ this.frameSourceMissing = [];
    this.readFrames(input);
    /** @type {Map<string, number>} the frames of groups and stand-ins, by type and label */
    this.markers = new Map();
    /** @type {Set<number>} their functions, for groups */
    this.groups = new Set();
    this.poolFrames = this.head.threads.map(({ poolLabel }) => this.marker(poolLabel, TYPE_GROUP));

    const traces = input.number();
    this.traceEvent = new Uint16Array(traces);
    this.traceKind = new Uint8Array(traces);
    // The lowest layer of frames that are the program's own.
    this.traceLayer = new Uint8Array(traces);
    // The frame that stands in for a stack that has none of those, or -1.
    this.traceStandIn = new Int32Array(traces);
    // If the leaf is a state or a class, the frame that the samples are charged to; or else -1.
    this.tracePlace = new Int32Array(traces);
    this.stacks = this.readTraces(input);
    /** @type {Stacks | null} */
    this.ownStacks = null;
    /** @type {Mark[]} */
    this.marks = [];
    this.readMarks(input);
    /** @type {Load[]} */
    this.loads = [];
    this.readLoads(input);
    this.samples = new Samples(input, this);
  }

  /** @param {Unpacker} input */
  readFrames(input) {
    const { texts } = this.head;
    for (let left = input.number(); left; left--) {
      this.frameFunction.push(input.number());
      this.frameType.push(input.number());
      this.frameTier.push(texts[input.number()]);
      this.frameApproximate.push(input.number() > 0);
      this.frameLayer.push(input.number());
      this.frameLine.push(input.number());
      this.frameInlinedFrom.push(texts[input.number()]);
      this.frameSource.push(texts[input.number()]);
      this.frameSourceMissing.push(texts[input.number()]);
    }
  }

  /**
   * Returns a frame that stands for no one piece of code.
   * @param {string} label
   * @param {number} type
   */
  marker(label, type) {
    let frame = this.markers.get(`${type} ${label}`);
    if (frame === undefined) {
      if (type === TYPE_GROUP) this.groups.add(this.labels.length);
      this.frameType.push(type);
      frame = this.frameFunction.push(this.labels.push(label) - 1) - 1;
      this.markers.set(`${type} ${label}`, frame);
    }
    return frame;
  }

  /**
   * @param {Unpacker} input
   * @param {number} trace
   */
  readOwnPart(input, trace) {
    this.traceLayer[trace] = input.number();
    const name = this.head.texts[input.number()];
    const standIn = this.traceStandIn[trace] = name ? this.marker(name, TYPE_STAND_IN) : -1;
    const place = input.number() - 1;
    this.tracePlace[trace] = place >= 0 && name ? standIn : place;
  }

  /** @param {Unpacker} input */
  readTraces(input) {
    const { threads } = this.head;
    const stacks = new Stacks(threads.length, this.traceEvent.length);
    /** @param {string} label */
    const group = (label) => this.marker(label, TYPE_GROUP);
    for (let left = this.traceEvent.length, wasCut = 0; left; left--) {
      const trace = input.number();
      this.traceEvent[trace] = input.number();
      this.traceKind[trace] = input.number();
      this.readOwnPart(input, trace);
      const thread = input.number();
      const cut = input.number();
      if (stacks.threadNodes[thread] < 0) {
        stacks.openThread(thread, group(threads[thread].processLabel), group(threads[thread].label));
        wasCut = 0;
      }
      stacks.closeTo(2 + wasCut + input.number());
      if (cut > wasCut) stacks.open(group('[cut]'));
      for (let frames = input.number(); frames; frames--) stacks.open(input.number());
      stacks.traceNode[trace] = stacks.innermost;
      wasCut = cut;
    }
    stacks.closeTo(0);
    return stacks;
  }

  /** @param {Unpacker} input */
  readMarks(input) {
    const { threads, texts } = this.head;
    for (let kind = input.number(), time = 0; kind; kind = input.number()) {
      time += input.signed();
      const duration = input.number();
      const { pid } = threads[input.number()];
      this.marks.push({ kind, time, duration, pid, frame: input.number() - 1, text: texts[input.number()] });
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

  /** @param {{own: boolean, pools: boolean}} choice */
  stacksFor({ own, pools }) {
    const stacks = own ? this.ownStacks = this.ownStacks || foldStacks(this) : this.stacks;
    return pools ? stacks.withThreadFrames(this.poolFrames) : stacks;
  }

  /**
   * Whether the sample may have been in another function than the frame's.
   * @param {number} frame
   */
  isDoubtful(frame) {
    return this.frameApproximate[frame] && this.frameType[frame] === TYPE_INLINED;
  }

  /**
   * Whether a function has a row in the table and a panel, which groups and the root lack.
   * @param {number} fn
   */
  isFunction(fn) {
    return fn >= 0 && !this.groups.has(fn);
  }

  /**
   * Its source file or, failing that, its module.
   * @param {number} fn
   */
  place(fn) {
    const entry = this.head.functions[fn];
    return entry ? entry[2] || entry[1] : '';
  }

  /** @param {number} fn */
  isStandIn(fn) {
    return this.frameFunction[this.markers.get(`${TYPE_STAND_IN} ${this.labels[fn]}`) ?? -1] === fn;
  }

  /**
   * Returns for each function whether it is this one.
   * @param {number} fn
   * @returns {boolean[]}
   */
  only(fn) {
    return new Array(this.labels.length).fill(false).fill(true, fn, fn + 1);
  }

  /**
   * The compiler that made a frame's code or, failing that, its type.
   * @param {number} frame
   */
  tier(frame) {
    return this.frameTier[frame] || TYPE_NAMES[this.frameType[frame]];
  }

  /**
   * A frame's line, with the name of its file if that is not the function's; or nothing.
   * @param {number} frame
   */
  lineText(frame) {
    const file = this.frameInlinedFrom[frame];
    return `${file && `${file.slice(file.lastIndexOf('/') + 1)}:`}${this.frameLine[frame] || ''}`;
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
