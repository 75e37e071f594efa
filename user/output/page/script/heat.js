// SPDX-License-Identifier: GPL-2.0-only
// Each function's self and total, as ../../../profile/heat.c has them for `top`.
'use strict';

/**
 * @typedef {object} Heat
 * @property {number} fn
 * @property {number} state the function of a state or a class that the row is limited to, or -1
 * @property {Sum} self
 * @property {Sum} total
 * @property {number} loads
 * @property {number} type
 * @property {boolean} isApproximate
 */

/**
 * A leaf such as [sleeping] or byte[] says nothing of where the time or the memory went. Visits each
 * selected trace that has such a leaf.
 * @param {Amounts} amounts
 * @param {(place: number, state: number, sum: Sum) => void} visit gets the frame of the leaf's place
 *   in the program, the leaf's function, and the trace's amount
 */
function forEachPlace(amounts, visit) {
  const { profile, byTrace, oldScale, stacks: { traceNode, nodeFrame, nodeThread } } = amounts;
  const { tracePlace, frameFunction } = profile;
  if (!amounts.event.hasWaits && !amounts.event.hasClasses) return;
  for (let trace = 0; trace < tracePlace.length; trace++) {
    if (tracePlace[trace] < 0 || !byTrace[trace] || !amounts.selected[trace]) continue;
    const isOld = profile.head.compared && nodeThread[traceNode[trace]] === 0;
    const amount = byTrace[trace] * (isOld ? oldScale : 1);
    visit(tracePlace[trace], frameFunction[nodeFrame[traceNode[trace]]], new Sum(amount, isOld ? amount : 0));
  }
}

/**
 * Returns a heat for each state or class together with its place.
 * @param {Amounts} amounts
 */
function measurePlaces(amounts) {
  const { profile, profile: { frameFunction, frameType, labels } } = amounts;
  /** @type {Map<number, Heat>} */
  const heats = new Map();
  forEachPlace(amounts, (place, state, sum) => {
    const fn = frameFunction[place];
    let heat = heats.get(fn * labels.length + state);
    if (heat) {
      heat.self.addSum(sum);
    } else {
      heat = { fn, state, self: sum, total: sum, loads: 0, type: frameType[place], isApproximate: false };
      heats.set(fn * labels.length + state, heat);
    }
    if (profile.isDoubtful(place)) heat.isApproximate = true;
  });
  return [...heats.values()];
}

/**
 * A row may stand for many stubs, overloads or processes. It has the loads of the one with most.
 * @param {Amounts} amounts
 * @param {Heat[]} heats by function
 */
function countLoads({ profile, loads }, heats) {
  /** @type {Map<number, number>} */
  const bySubject = new Map();
  for (const { subject } of loads) addTo(bySubject, subject, 1);
  for (const { frame, subject } of loads) {
    const heat = heats[profile.frameFunction[frame]];
    heat.loads = Math.max(heat.loads, bySubject.get(subject) || 0);
  }
}

/**
 * A recursion counts once in a function's total.
 * @param {Amounts} amounts
 */
function measureHeat(amounts) {
  const { profile, own, through, stacks: { nodeFrame, nodeEnd } } = amounts;
  const { frameFunction, frameType, labels } = profile;
  const countedUpTo = new Uint32Array(labels.length);
  const byFrame = new Float64Array(frameFunction.length);
  const isOnStack = new Uint8Array(frameFunction.length);
  const [selfAll, selfOld, totalAll, totalOld] = [0, 1, 2, 3].map(() => new Float64Array(labels.length));

  for (let node = 0; node < nodeFrame.length; node++) {
    if (!through.all[node]) continue;
    const frame = nodeFrame[node];
    const fn = frameFunction[frame];
    isOnStack[frame] = 1;
    selfAll[fn] += own.all[node];
    selfOld[fn] += own.old[node];
    if (node < countedUpTo[fn]) continue;
    countedUpTo[fn] = nodeEnd[node];
    totalAll[fn] += through.all[node];
    totalOld[fn] += through.old[node];
    byFrame[frame] += through.all[node];
  }

  /** @type {Heat[]} */
  const heats = labels.map((_, fn) => ({
    fn,
    state: -1,
    self: new Sum(selfAll[fn], selfOld[fn]),
    total: new Sum(totalAll[fn], totalOld[fn]),
    loads: 0,
    type: 0,
    isApproximate: false,
  }));
  const heaviest = labels.map(() => -1);
  frameFunction.forEach((fn, frame) => {
    if (isOnStack[frame] && profile.isDoubtful(frame)) heats[fn].isApproximate = true;
    if (byFrame[frame] <= heaviest[fn]) return;
    heaviest[fn] = byFrame[frame];
    heats[fn].type = frameType[frame];
  });
  countLoads(amounts, heats);

  const places = measurePlaces(amounts);
  for (const { state, self } of places) heats[state].self.subtract(self);
  return heats.filter(({ fn, total, loads }) => (total.all || loads) && profile.isFunction(fn)).concat(places);
}

/**
 * The change that has the full colour in a comparison. That is the largest of any function's self or
 * total, but at least a hundredth of all, so that noise stays pale.
 * @param {Amounts} amounts
 * @param {boolean} isOfSelf only selves get colours, so totals do not count
 */
function fullChange(amounts, isOfSelf) {
  return measureHeat(amounts).reduce((most, { self, total }) =>
    Math.max(most, Math.abs(self.change), isOfSelf ? 0 : Math.abs(total.change)), amounts.total.all / 200);
}
