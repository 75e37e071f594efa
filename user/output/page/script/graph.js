// SPDX-License-Identifier: GPL-2.0-only
// The call graph, as a tree that grows only where it is looked at: reversed, a
// whole tree would have a node for nearly every frame of every trace.
'use strict';

// A function at one place in the tree. Its traces are a run of the graph's `order`.
class Call {
  /**
   * @param {Call | null} parent
   * @param {number} fn or -1 at the root
   * @param {number} first
   */
  constructor(parent, fn, first) {
    this.parent = parent;
    this.fn = fn;
    /** @type {number} */
    this.level = parent ? parent.level + 1 : 0;
    this.first = first;
    this.end = first;
    this.offset = 0; // the amount to its left
    this.total = new Sum();
    this.type = -1;
    /** @type {number[] | null} the amount of each type, if it has several */
    this.mix = null;
    /** @type {Call[] | null} */
    this.children = null;
  }

  /**
   * @param {number} type
   * @param {number} all
   * @param {number} old
   */
  add(type, all, old) {
    if (this.type < 0) this.type = type;
    if (!this.mix && type !== this.type) {
      this.mix = new Array(TYPES).fill(0);
      this.mix[this.type] = this.total.all;
    }
    this.total.all += all;
    this.total.old += old;
    if (!this.mix) return;
    this.mix[type] += all;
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
    this.frames = new Int32Array(this.order.length);
    /** @type {(Call | null)[]} the latest of each function */
    this.calls = new Array(profile.labels.length).fill(null);

    this.root = new Call(null, -1, 0);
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
    const children = call.children = /** @type {Call[]} */ ([]);
    if (!this.gather(call, children)) this.regroup(call, children);
    children.sort((a, b) => labels[a.fn] < labels[b.fn] ? -1 : Number(labels[a.fn] > labels[b.fn]) || a.fn - b.fn);

    let { offset } = call;
    for (const child of children) {
      child.offset = offset;
      offset += child.total.all;
    }
    return children;
  }

  /**
   * Sets `frames` for the level below a call. Most are known to equal the last.
   * @param {Call} call
   */
  lookUp({ first, end, level }) {
    const { order, frames, profile: { traceShared } } = this;
    const steps = this.reverse || level < this.leading ? 0x3fffffff : level - this.leading;
    for (let i = first, last = -2, frame = -1; i < end; last = order[i++]) {
      if (order[i] !== last + 1 || traceShared[order[i]] <= steps) frame = this.frameAt(order[i], level + 1);
      frames[i] = frame;
    }
  }

  /**
   * Makes the children, a run of equal frames at a time. Returns whether each
   * one's traces were side by side; if not, only its count of them is right.
   * @param {Call} call
   * @param {Call[]} children
   */
  gather(call, children) {
    const { order, frames, calls, amounts: { of, old } } = this;
    const { frameFunction, frameType, head: { compared } } = this.profile;
    const { end } = call;
    let grouped = true;

    this.lookUp(call);
    for (let i = call.first; i < end;) {
      const frame = frames[i];
      if (frame < 0) {
        i++;
        continue;
      }
      const fn = frameFunction[frame];
      let child = calls[fn];
      if (!child || child.parent !== call) children.push(child = calls[fn] = new Call(call, fn, i));
      if (child.end !== i) grouped = false;

      const first = i;
      let all = 0;
      let allOld = 0;
      for (; i < end && frames[i] === frame; i++) all += of[order[i]];
      for (let j = first; compared && j < i; j++) allOld += old[order[j]];
      child.end += i - first;
      child.add(frameType[frame], all, allOld);
    }
    return grouped;
  }

  /**
   * Puts each child's traces side by side, after gather().
   * @param {Call} call
   * @param {Call[]} children
   */
  regroup(call, children) {
    const { order, spare, frames, calls, profile: { frameFunction } } = this;
    let { first } = call;
    for (const child of children) {
      const count = child.end - child.first;
      child.first = child.end = first;
      first += count;
    }
    for (let i = call.first; i < call.end; i++) {
      spare[frames[i] < 0 ? first++ : /** @type {Call} */ (calls[frameFunction[frames[i]]]).end++] = order[i];
    }
    for (let i = call.first; i < call.end; i++) order[i] = spare[i];
  }

  /**
   * What of a call's total has it as the innermost frame.
   * @param {Call} call
   */
  self(call) {
    const { traceStart, traceEnd } = this.profile;
    const depth = call.level - this.leading;
    const sum = new Sum();
    if (this.reverse) return depth === 1 ? call.total : sum;
    for (let i = call.first; i < call.end; i++) {
      if (traceEnd[this.order[i]] - traceStart[this.order[i]] === depth) sum.add(this.amounts, this.order[i]);
    }
    return sum;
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
