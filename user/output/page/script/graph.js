// SPDX-License-Identifier: GPL-2.0-only
// The call graph, as a tree that grows only where it is looked at: reversed, a
// whole tree would have a node for nearly every frame of every trace.
'use strict';

// A function at one place in the tree. Its traces are a run of the graph's `order`.
class Call {
  /**
   * @param {Call | null} parent
   * @param {number} fn or -1 at the root
   */
  constructor(parent, fn) {
    this.parent = parent;
    this.fn = fn;
    /** @type {number} */
    this.level = parent ? parent.level + 1 : 0;
    this.first = 0;
    this.end = 0;
    this.offset = 0; // the amount to its left
    this.total = new Sum();
    this.self = new Sum();
    this.type = -1;
    /** @type {number[] | null} the amount of each type, if it has several */
    this.mix = null;
    /** @type {Call[] | null} */
    this.children = null;
  }

  /**
   * Call it before adding to the total.
   * @param {number} type
   * @param {number} amount
   */
  addType(type, amount) {
    if (this.type < 0) this.type = type;
    if (!this.mix && type === this.type) return;
    if (!this.mix) {
      this.mix = new Array(TYPES).fill(0);
      this.mix[this.type] = this.total.all;
    }
    this.mix[type] += amount;
    if (this.mix[type] > this.mix[this.type]) this.type = type;
  }

  // The functions from below the root to this one.
  path() {
    const path = [];
    for (let call = /** @type {Call} */ (this); call.parent; call = call.parent) path.push(call.fn);
    return path.reverse();
  }
}

class Graph {
  /**
   * @param {Amounts} amounts
   * @param {{reverse: boolean, perThread: boolean}} shape
   */
  constructor(amounts, { reverse, perThread }) {
    const { profile } = amounts;
    this.profile = profile;
    this.amounts = amounts;
    this.reverse = reverse;
    // The frames that come before each thread's stacks; see ../../../profile/path.c.
    this.roots = profile.head.threads.map((_, thread) => [
      ...profile.head.wholeMachine ? [profile.processFrames[thread]] : [],
      ...perThread ? [profile.threadFrames[thread]] : [],
    ]);
    this.leading = reverse && !perThread ? 0 : Number(profile.head.wholeMachine) + Number(perThread);

    this.order = amounts.traces.slice();
    this.spare = new Uint32Array(this.order.length);
    this.keys = new Int32Array(this.order.length);
    /** @type {(Call | null)[]} the latest of each function */
    this.calls = new Array(profile.labels.length).fill(null);

    this.root = new Call(null, -1);
    this.root.end = this.order.length;
    this.root.total = amounts.total;
    this.root.type = TYPE_GROUP;
  }

  /**
   * The frame that a trace has at a level of the tree, or -1.
   * @param {number} trace
   * @param {number} level from 1
   */
  frameAt(trace, level) {
    const { traceStart, traceEnd, traceThread, stacks } = this.profile;
    const steps = level - 1 - this.leading;
    if (steps < 0) return this.roots[traceThread[trace]][level - 1];

    const depth = traceEnd[trace] - traceStart[trace];
    if (steps < depth) return stacks[this.reverse ? traceEnd[trace] - 1 - steps : traceStart[trace] + steps];
    const roots = this.roots[traceThread[trace]];
    return steps === depth && roots.length > this.leading ? roots[0] : -1;
  }

  /**
   * Returns its children, by name.
   * @param {Call} call
   */
  expand(call) {
    if (call.children) return call.children;
    const { labels } = this.profile;
    call.children = this.gather(call).sort((a, b) =>
      labels[a.fn] < labels[b.fn] ? -1 : Number(labels[a.fn] > labels[b.fn]) || a.fn - b.fn);

    let { first, offset } = call;
    for (const child of call.children) {
      const count = child.end;
      child.first = child.end = first;
      child.offset = offset;
      first += count;
      offset += child.total.all;
    }

    const { order, spare, keys, calls } = this;
    for (let i = call.first; i < call.end; i++) {
      order[keys[i] < 0 ? first++ : /** @type {Call} */ (calls[keys[i]]).end++] = spare[i];
    }
    return call.children;
  }

  /**
   * Makes the children, each with the count of its traces as its end.
   * @param {Call} call
   */
  gather(call) {
    const { amounts, order, spare, keys, calls } = this;
    const { frameFunction, frameType, traceStart, traceEnd } = this.profile;
    const level = call.level + 1;
    const children = [];

    for (let i = call.first; i < call.end; i++) {
      const trace = spare[i] = order[i];
      const frame = this.frameAt(trace, level);
      const fn = keys[i] = frame < 0 ? -1 : frameFunction[frame];
      if (fn < 0) continue;

      let child = calls[fn];
      if (!child || child.parent !== call) children.push(child = calls[fn] = new Call(call, fn));
      child.end++;
      child.addType(frameType[frame], amounts.of[trace]);
      child.total.add(amounts, trace);
      if (level - this.leading === (this.reverse ? 1 : traceEnd[trace] - traceStart[trace])) {
        child.self.add(amounts, trace);
      }
    }
    return children;
  }

  /** @param {Call} call */
  label(call) {
    return call.parent ? this.profile.labels[call.fn] : 'all';
  }

  /**
   * The call at the end of a path, or as far along it as there is one.
   * @param {number[]} path
   */
  follow(path) {
    let call = this.root;
    for (const fn of path) {
      const child = this.expand(call).find((other) => other.fn === fn);
      if (!child) break;
      call = child;
    }
    return call;
  }

  /**
   * The outermost calls that match, widest first. It looks no further than it
   * must to find `count` of them.
   * @param {Match} match
   * @param {number} count
   */
  matches(match, count) {
    const found = [];
    let waiting = [this.root];
    for (let least = this.root.total.all; waiting.length && found.length < count; least /= 2) {
      const narrower = [];
      for (let call; (call = waiting.pop());) {
        if (call.total.all < least) {
          narrower.push(call);
        } else if (match.functions[call.fn]) {
          found.push(call);
        } else if (this.order.subarray(call.first, call.end).some((trace) => match.types[trace] >= 0)) {
          for (const child of this.expand(call)) waiting.push(child);
        }
      }
      waiting = narrower;
    }
    return found.sort((a, b) => b.total.all - a.total.all || a.offset - b.offset);
  }
}
