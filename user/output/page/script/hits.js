// SPDX-License-Identifier: GPL-2.0-only
// The calls that match a search, in the order in which they are visited. They are counted from the
// nodes, since expanding the graph to each of them would take too long.
'use strict';

/**
 * One of the call's nodes stands for it. Reversed, that is a leaf, and the call is the match
 * nearest to the leaf.
 * @typedef {{node: number, amount: number}} Hit
 */

class Hits {
  /**
   * @param {Graph} graph
   * @param {Match} match
   */
  constructor(graph, match) {
    this.graph = graph;
    this.match = match;
    // Nodes that belong to the same call get the same number here.
    this.places = new Uint32Array(graph.stacks.nodeFrame.length);
    /** @type {Map<number, Hit>} by such a number */
    this.byPlace = new Map();
    this.collect();
    this.list = [...this.byPlace.values()].sort((a, b) => b.amount - a.amount);
  }

  collect() {
    const { graph, places, byPlace, match: { functions, types, nodes } } = this;
    const { profile: { frameFunction, labels }, amounts: { own, through } } = graph;
    const { nodeFrame, nodeParent, nodeEnd, nodeThread, threadNodes } = graph.stacks;
    /** @type {Map<number, number>} */
    const known = new Map();
    /** @type {(place: number, fn: number) => number} */
    const extend = (place, fn) => {
      const key = place * labels.length + fn;
      return known.get(key) || known.set(key, known.size + 1).size;
    };

    for (let node = 0, next = 0; node < places.length; node++) {
      while (nodes[next] < node) next++;
      const leadsToHit = nodes[next] < nodeEnd[node] || (graph.reverse && types[node] >= 0);
      if (!through.all[node] || !leadsToHit) {
        node = nodeEnd[node] - 1;
        continue;
      }
      places[node] = nodeParent[node] < 0 ? 0 : places[nodeParent[node]];
      if (!graph.shows(node)) continue;
      const fn = frameFunction[nodeFrame[node]];
      const isForward = graph.isForward(node);
      if (!isForward && functions[fn]) places[node] = graph.perThread ? places[threadNodes[nodeThread[node]] + 1] : 0;
      if (isForward || types[node] >= 0) places[node] = extend(places[node], fn);

      const amount = isForward ? functions[fn] && through.all[node] : this.hasMatchAbove(node) && own.all[node];
      if (!amount) continue;
      const hit = byPlace.get(places[node]);
      if (hit) hit.amount += amount;
      else byPlace.set(places[node], { node, amount });
    }
  }

  /**
   * Reversed, whether a match follows a leaf in the graph. A thread that comes before it is a hit of its own.
   * @param {number} leaf
   */
  hasMatchAbove(leaf) {
    const { graph: { perThread, stacks: { nodeThread, threadNodes } }, match: { types } } = this;
    const threadMatches = perThread && types[threadNodes[nodeThread[leaf]] + 1] >= 0;
    return types[leaf] >= 0 && !(threadMatches && types[leaf] === TYPE_GROUP);
  }

  /** @param {number} index */
  callAt(index) {
    const { graph, graph: { profile: { frameFunction }, stacks: { nodeFrame, nodeParent } } } = this;
    /** @type {number[]} */ const forward = [];
    /** @type {number[]} */ const reversed = [];
    for (let node = this.list[index].node, arrived = false; node >= 0; node = nodeParent[node]) {
      const fn = frameFunction[nodeFrame[node]];
      if (!graph.shows(node)) continue;
      if (graph.isForward(node)) {
        forward.push(fn);
      } else if (!arrived) {
        reversed.push(fn);
        arrived = this.match.functions[fn];
      }
    }
    return graph.follow(forward.reverse().concat(reversed));
  }

  /**
   * The hit to begin with: the widest of those in sight, or else of those in the zoom, or else of all.
   * @param {Call[]} inSight
   * @param {Call} zoomed
   */
  first(inSight, zoomed) {
    const { graph, list, places, byPlace, match } = this;
    const seen = new Set(inSight.filter(({ fn }) => match.functions[fn])
      .map(({ sources }) => byPlace.get(places[sources[0]])));
    const index = list.findIndex((hit) => seen.has(hit));
    if (index >= 0) return index;

    const inZoom = new Uint8Array(places.length);
    const hasSubtrees = !graph.reverse || zoomed.level <= graph.leading;
    for (const node of zoomed.sources) inZoom.fill(1, node, hasSubtrees ? graph.stacks.nodeEnd[node] : node + 1);
    return Math.max(0, list.findIndex(({ node }) => inZoom[node]));
  }
}
