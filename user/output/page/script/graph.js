// SPDX-License-Identifier: GPL-2.0-only
// The call graph: the nodes of all threads, merged by function. It grows only where
// it is looked at, since reversed it has a call for nearly every frame of every stack.
'use strict';

const NO_MIX = new Array(TYPES).fill(0);

// A function at one place in the graph.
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
    /** @type {number[]} */
    this.nodes = [];
    /** @type {number[]} for each of those, the node whose weight it has */
    this.sources = [];
    this.offset = 0; // the amount to its left
    this.total = new Sum();
    this.type = -1;
    this.isApproximate = false; // some of its samples may have been in another function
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
      this.mix = NO_MIX.slice();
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

  /**
   * The call on the way to this one that has a level, or this one if it is not as deep.
   * @param {number} level
   */
  ancestorAt(level) {
    let call = /** @type {Call} */ (this);
    while (call.parent && call.level > level) call = call.parent;
    return call;
  }

  /**
   * The deepest call that is on the way to both.
   * @param {Call} other
   */
  commonAncestor(other) {
    let [a, b] = [this.ancestorAt(other.level), other.ancestorAt(this.level)];
    while (a !== b && a.parent && b.parent) [a, b] = [a.parent, b.parent];
    return a;
  }
}

class Graph {
  /**
   * @param {Amounts} amounts
   * @param {{reverse: boolean, perThread: boolean, pools: boolean}} shape
   */
  constructor(amounts, { reverse, perThread, pools }) {
    const { profile } = amounts;
    this.profile = profile;
    this.amounts = amounts;
    this.stacks = amounts.stacks;
    this.reverse = reverse;
    this.perThread = perThread || pools;
    this.weights = reverse ? amounts.own : amounts.through;
    // The levels that processes and threads take; see ../../../profile/path.c.
    this.leading = reverse && !this.perThread ? 0 : Number(profile.head.showsProcesses) + Number(this.perThread);
    /** @type {(Call | null)[]} the latest of each function */
    this.calls = new Array(profile.labels.length).fill(null);

    this.root = new Call(null, -1);
    this.root.total = amounts.total;
    this.root.type = TYPE_GROUP;
  }

  /** @param {number} node */
  shows(node) {
    const { threadNodes, nodeThread } = this.stacks;
    const depth = node - threadNodes[nodeThread[node]];
    return depth > 1 || (depth ? this.perThread : this.profile.head.showsProcesses);
  }

  /**
   * Whether the graph has a node after its caller, and not before.
   * @param {number} node
   */
  isForward(node) {
    const { threadNodes, nodeThread } = this.stacks;
    return !this.reverse || (this.perThread && node - threadNodes[nodeThread[node]] < 2);
  }

  /**
   * Returns its children, by name.
   * @param {Call} call
   */
  expand(call) {
    if (call.children) return call.children;
    const { profile: { labels }, stacks: { threadNodes } } = this;
    const children = call.children = /** @type {Call[]} */ ([]);

    if (!call.parent) threadNodes.forEach((node) => node < 0 || this.enter(call, node));
    else if (this.reverse && call.level > this.leading) call.nodes.forEach((node, i) => this.climb(call, node, i));
    else call.nodes.forEach((node) => this.descend(call, node));
    children.sort((a, b) => labels[a.fn] < labels[b.fn] ? -1 : Number(labels[a.fn] > labels[b.fn]) || a.fn - b.fn);

    let { offset } = call;
    for (const child of children) {
      child.offset = offset;
      offset += child.total.all;
    }
    return children;
  }

  /**
   * Adds a node to the children of a call or, if it is not shown, what is under it.
   * @param {Call} call
   * @param {number} node
   */
  enter(call, node) {
    if (this.shows(node) && (!this.reverse || this.perThread)) this.add(call, node, node, this.amounts.through);
    else this.descend(call, node);
  }

  /**
   * Reversed, what comes under a thread is every leaf of its tree.
   * @param {Call} call
   * @param {number} node
   */
  descend(call, node) {
    const { nodeEnd, nodeParent } = this.stacks;
    if (this.reverse && nodeParent[node] >= 0) {
      for (let leaf = node + 1; leaf < nodeEnd[node]; leaf++) this.add(call, leaf, leaf, this.weights);
    } else {
      for (let child = node + 1; child < nodeEnd[node]; child = nodeEnd[child]) this.enter(call, child);
    }
  }

  /**
   * @param {Call} call
   * @param {number} node
   * @param {number} index among the call's
   */
  climb(call, node, index) {
    const { nodeParent, nodeThread, threadNodes } = this.stacks;
    let caller = nodeParent[node];
    while (caller >= 0 && !this.shows(caller)) caller = nodeParent[caller];
    if (caller < 0 || (this.perThread && caller === threadNodes[nodeThread[node]] + 1)) return;
    this.add(call, caller, call.sources[index], this.weights);
  }

  /**
   * @param {Call} parent
   * @param {number} node
   * @param {number} source
   * @param {Weights} weights
   */
  add(parent, node, source, weights) {
    if (!weights.all[source]) return;
    const frame = this.stacks.nodeFrame[node];
    const fn = this.profile.frameFunction[frame];
    let call = this.calls[fn];
    if (!call || call.parent !== parent) {
      call = this.calls[fn] = new Call(parent, fn);
      /** @type {Call[]} */ (parent.children).push(call);
    }
    call.nodes.push(node);
    call.sources.push(source);
    call.addType(this.profile.frameType[frame], weights.all[source]);
    call.total.add(weights, source);
    if (this.profile.isDoubtful(frame)) call.isApproximate = true;
  }

  /**
   * What of a call's total has it as the innermost frame.
   * @param {Call} call
   */
  self(call) {
    const sum = new Sum();
    call.nodes.forEach((node, i) => node === call.sources[i] && sum.add(this.amounts.own, node));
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
}
