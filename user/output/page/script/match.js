// SPDX-License-Identifier: GPL-2.0-only
// Some functions, and the stacks that have one of them.
'use strict';

class Match {
  /**
   * @param {Graph} graph
   * @param {(fn: number) => boolean} test
   */
  constructor(graph, test) {
    const { profile: { labels, frameFunction, frameType }, stacks: { nodeFrame, nodeParent } } = graph;
    this.functions = labels.map((_, fn) => test(fn));
    const byFrame = new Int8Array(frameFunction.map((fn, frame) => this.functions[fn] ? frameType[frame] : -1));

    // The type of the innermost matching frame on the way to each node, or -1.
    const types = this.types = new Int8Array(nodeFrame.length);
    // How many nodes before each have one.
    const counts = this.counts = new Uint32Array(nodeFrame.length + 1);
    for (let node = 0; node < types.length; node++) {
      const own = byFrame[nodeFrame[node]];
      if (own >= 0 && graph.shows(node)) types[node] = own;
      else types[node] = nodeParent[node] < 0 ? -1 : types[nodeParent[node]];
      counts[node + 1] = counts[node] + (types[node] < 0 ? 0 : 1);
    }
  }

  /** @param {Amounts} amounts */
  sum({ own }) {
    const sum = new Sum();
    for (let node = 0; node < this.types.length; node++) {
      if (this.types[node] >= 0) sum.add(own, node);
    }
    return sum;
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
    super(graph, (fn) => byName[fn] || (profile.place(fn) !== '' && pattern.test(profile.place(fn))));
    this.someByFile = this.functions.some((matches, fn) => matches && !byName[fn]);
  }
}
