// SPDX-License-Identifier: GPL-2.0-only
// All that the selection holds about one function, merged over its call sites. However often a
// stack has the function, it counts once in each part.
'use strict';

// The stacks that pass through one of the function's lines, callers or callees.
class Part {
  /** @param {number} frame one that is typical of the part */
  constructor(frame) {
    this.frame = frame;
    this.total = new Sum();
    this.self = new Sum();
    this.countedUpTo = 0;
    /** @type {Set<number>} the functions that are inlined here */
    this.inlined = new Set();
    this.hasCall = false; // some of it is a call that was not inlined
    this.isApproximate = false;
  }

  /**
   * Nodes must be added in their order.
   * @param {Amounts} amounts
   * @param {number} node
   */
  addSubtree({ through, stacks }, node) {
    if (node < this.countedUpTo) return;
    this.countedUpTo = stacks.nodeEnd[node];
    this.total.add(through, node);
  }
}

/**
 * @template K
 * @param {Map<K, Part>} parts
 * @param {K} key
 * @param {number} frame for a new part
 */
function partOf(parts, key, frame) {
  const part = parts.get(key) || new Part(frame);
  parts.set(key, part);
  return part;
}

class Survey {
  /**
   * @param {Amounts} amounts
   * @param {number} fn
   */
  constructor(amounts, fn) {
    const { profile, stacks } = amounts;
    this.amounts = amounts;
    this.fn = fn;
    this.whole = new Part(-1);
    /** @type {Map<string, Part>} each stack counts for the tier of the function's innermost frame */
    this.tiers = new Map();
    /** @type {Map<string, Part>} */
    this.lines = new Map();
    /** @type {Map<number, Part>} by function, or -1 for stacks that begin with this one */
    this.callers = new Map();
    /** @type {Map<number, Part>} */
    this.callees = new Map();

    this.addNodes(stacks.nodesOf(profile.frameFunction, profile.only(fn)));
    // A wait or an allocation is part of its place's self.
    forEachPlace(amounts, (place, _, sum) => {
      if (profile.frameFunction[place] !== fn) return;
      for (const part of [this.whole, this.lineOf(place)]) part.self.addSum(sum);
    });
  }

  /** @param {number[]} nodes the function's, in order */
  addNodes(nodes) {
    const { stacks: { nodeEnd }, through } = this.amounts;
    /** @type {{end: number, tier: Part}[]} the function's nodes on the way to the current node */
    const around = [];
    const children = [];
    for (const node of nodes.filter((each) => through.all[each])) {
      while (around.length && around[around.length - 1].end <= node) around.pop();
      if (around.length) around[around.length - 1].tier.total.subtract(new Sum(through.all[node], through.old[node]));
      const tier = this.addOwnNode(node);
      tier.total.add(through, node);
      around.push({ end: nodeEnd[node], tier });
      for (let child = node + 1; child < nodeEnd[node]; child = nodeEnd[child]) children.push(child);
    }
    for (const child of Uint32Array.from(children).sort()) {
      if (through.all[child]) this.addCallee(child);
    }
  }

  /** @param {number} frame */
  lineOf(frame) {
    const { frameInlinedFrom, frameLine } = this.amounts.profile;
    return partOf(this.lines, `${frameLine[frame]} ${frameInlinedFrom[frame]}`, frame);
  }

  /**
   * Returns the node's tier.
   * @param {number} node
   */
  addOwnNode(node) {
    const { amounts, amounts: { profile, stacks: { nodeFrame, nodeParent, nodeThread, threadNodes } } } = this;
    const frame = nodeFrame[node];
    const isInlined = profile.frameType[frame] === TYPE_INLINED;
    const tierName = profile.tier(frame) + (isInlined && profile.frameTier[frame] ? ', inlined' : '');
    const tier = partOf(this.tiers, tierName, frame);
    const line = this.lineOf(frame);
    const isOutermost = nodeParent[node] === threadNodes[nodeThread[node]] + 1;
    const callerFrame = nodeFrame[nodeParent[node]];
    const caller = partOf(this.callers, isOutermost ? -1 : profile.frameFunction[callerFrame], callerFrame);

    for (const part of [this.whole, line, caller]) part.addSubtree(amounts, node);
    for (const part of [this.whole, line]) part.self.add(amounts.own, node);
    // Only optimized code has the lines of inlined functions, so any other shows a line to be the function's.
    if (profile.frameType[frame] !== TYPE_COMPILED) line.frame = frame;
    if (profile.frameApproximate[frame]) line.isApproximate = true;
    if (profile.isDoubtful(frame)) this.whole.isApproximate = true;
    if (profile.isDoubtful(callerFrame)) caller.isApproximate = true;
    if (isInlined) caller.inlined.add(this.fn);
    else caller.hasCall = true;
    return tier;
  }

  /** @param {number} node whose parent is the function's */
  addCallee(node) {
    const { amounts, amounts: { profile, stacks: { nodeFrame, nodeParent } } } = this;
    const frame = nodeFrame[node];
    const fn = profile.frameFunction[frame];
    const callee = partOf(this.callees, fn, frame);
    callee.addSubtree(amounts, node);
    if (profile.isDoubtful(frame)) callee.isApproximate = true;
    if (profile.frameType[frame] !== TYPE_INLINED) {
      callee.hasCall = true;
    } else {
      for (const part of [callee, this.lineOf(nodeFrame[nodeParent[node]])]) part.inlined.add(fn);
    }
  }
}
