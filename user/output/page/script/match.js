// SPDX-License-Identifier: GPL-2.0-only
// Some functions, and the stacks that have one of them.
'use strict';

class Match {
  /**
   * @param {Graph} graph
   * @param {boolean[]} functions whether each one matches
   */
  constructor(graph, functions) {
    const { profile: { frameFunction, frameType }, stacks, stacks: { nodeFrame, nodeEnd } } = graph;
    this.functions = functions;
    this.frameFunction = frameFunction;
    // The nodes of those functions, in order.
    this.nodes = stacks.nodesOf(frameFunction, functions).filter((node) => graph.shows(node));
    // The type of the innermost matching frame on the way to each node, or -1.
    this.types = new Int8Array(nodeFrame.length).fill(-1);
    for (const node of this.nodes) this.types.fill(frameType[nodeFrame[node]], node, nodeEnd[node]);
  }

  /** @param {Amounts} amounts */
  sum({ through, stacks: { nodeEnd } }) {
    const sum = new Sum();
    let countedUpTo = 0;
    for (const node of this.nodes) {
      if (node < countedUpTo) continue;
      countedUpTo = nodeEnd[node];
      sum.add(through, node);
    }
    return sum;
  }

  /** @param {Load[]} loads */
  loadsAmong(loads) {
    const { functions, frameFunction } = this;
    const matching = [];
    for (let i = 0; i < loads.length; i++) {
      if (functions[frameFunction[loads[i].frame]]) matching.push(loads[i]);
    }
    return matching;
  }
}

/**
 * Names are full of brackets, so a text that is part of a name or a file, or is all in square
 * brackets, counts as it stands. Any other may be a regular expression.
 * @param {string} text
 * @param {Profile} profile
 */
function searchPattern(text, profile) {
  const flags = text === text.toLowerCase() ? 'i' : '';
  const literal = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), flags);
  if (/^\[[^\]]*\]$/.test(text)) return literal;
  if (profile.labels.some((label, fn) => literal.test(label) || literal.test(profile.place(fn)))) return literal;
  try {
    return new RegExp(text, flags);
  } catch {
    // Then it is text that no name has.
    return literal;
  }
}

// The functions whose name or file has what the user searches for.
class SearchMatch extends Match {
  /**
   * @param {Graph} graph
   * @param {string} text
   */
  constructor(graph, text) {
    const { profile } = graph;
    const pattern = searchPattern(text, profile);
    const byName = profile.labels.map((label) => pattern.test(label));
    super(graph, byName.map((matches, fn) => matches || (profile.place(fn) !== '' && pattern.test(profile.place(fn)))));
    this.someByFile = this.functions.some((matches, fn) => matches && !byName[fn]);
  }
}
