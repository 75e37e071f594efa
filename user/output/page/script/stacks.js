// SPDX-License-Identifier: GPL-2.0-only
// Each thread's stacks as a tree of frames, under a node for its process and one for itself.
// Nodes are numbered in preorder, so a subtree is a run of them. Siblings may have the same frame.
'use strict';

class Stacks {
  /**
   * @param {number} threads
   * @param {number} traces
   */
  constructor(threads, traces) {
    /** @type {number[]} */ this.nodeFrame = [];
    /** @type {number[]} or -1 */ this.nodeParent = [];
    /** @type {number[]} the first node after its subtree */ this.nodeEnd = [];
    /** @type {number[]} */ this.nodeThread = [];
    /** @type {number[]} the node of each thread's process, which its own follows; or -1 without samples */
    this.threadNodes = new Array(threads).fill(-1);
    // The node at which each trace ends.
    this.traceNode = new Uint32Array(traces);

    // While the trees are built, new nodes go to this thread, and under this node at this depth.
    this.thread = -1;
    this.innermost = -1;
    this.depth = 0;
  }

  /** @param {number} frame */
  open(frame) {
    this.nodeParent.push(this.innermost);
    this.nodeThread.push(this.thread);
    this.nodeEnd.push(0);
    this.depth++;
    return this.innermost = this.nodeFrame.push(frame) - 1;
  }

  /** @param {number} depth */
  closeTo(depth) {
    for (; this.depth > depth; this.depth--) {
      this.nodeEnd[this.innermost] = this.nodeFrame.length;
      this.innermost = this.nodeParent[this.innermost];
    }
  }

  /**
   * @param {number} thread
   * @param {number} processFrame
   * @param {number} threadFrame
   */
  openThread(thread, processFrame, threadFrame) {
    this.closeTo(0);
    this.thread = thread;
    this.threadNodes[thread] = this.open(processFrame);
    this.open(threadFrame);
  }

  /** @param {number[]} frameType */
  nodeTypes(frameType) {
    const types = new Int8Array(this.nodeFrame.length);
    for (let node = 0; node < types.length; node++) types[node] = frameType[this.nodeFrame[node]];
    return types;
  }

  /**
   * Returns the nodes of some functions, in order.
   * @param {number[]} frameFunction
   * @param {boolean[]} functions whether each is one of them
   */
  nodesOf(frameFunction, functions) {
    const { nodeFrame } = this;
    const nodes = [];
    for (let node = 0; node < nodeFrame.length; node++) {
      if (functions[frameFunction[nodeFrame[node]]]) nodes.push(node);
    }
    return nodes;
  }

  /**
   * Returns the same trees with other frames for the threads.
   * @param {number[]} frames by thread
   * @returns {Stacks}
   */
  withThreadFrames(frames) {
    const nodeFrame = this.nodeFrame.slice();
    this.threadNodes.forEach((node, thread) => {
      if (node >= 0) nodeFrame[node + 1] = frames[thread];
    });
    return Object.assign(new Stacks(0, 0), this, { nodeFrame });
  }
}

/**
 * Returns the stacks with only the program's own frames, by the rule of ../../../profile/own.h.
 * @param {Profile} profile
 */
function foldStacks({ stacks: whole, frameType, frameLayer, traceLayer, traceStandIn }) {
  const { nodeFrame, nodeParent, nodeThread, threadNodes, traceNode } = whole;
  const folded = new Stacks(threadNodes.length, traceNode.length);
  /** @type {number[]} */
  let previous = [];

  for (const trace of traceNode.map((_, i) => i).sort((a, b) => traceNode[a] - traceNode[b])) {
    let node = traceNode[trace];
    const thread = nodeThread[node];
    const first = threadNodes[thread];
    const frames = [];
    if (frameType[nodeFrame[node]] === TYPE_STATE) {
      frames.push(nodeFrame[node]);
      node = nodeParent[node];
    }
    if (traceStandIn[trace] >= 0) frames.push(traceStandIn[trace]);
    for (; node > first + 1; node = nodeParent[node]) {
      const layer = frameLayer[nodeFrame[node]];
      if (!layer || layer >= traceLayer[trace]) frames.push(nodeFrame[node]);
    }
    frames.reverse();

    if (thread !== folded.thread) {
      folded.openThread(thread, nodeFrame[first], nodeFrame[first + 1]);
      previous = [];
    }
    let shared = 0;
    while (shared < frames.length && frames[shared] === previous[shared]) shared++;
    folded.closeTo(2 + shared);
    for (; shared < frames.length; shared++) folded.open(frames[shared]);
    folded.traceNode[trace] = folded.innermost;
    previous = frames;
  }
  folded.closeTo(0);
  return folded;
}
