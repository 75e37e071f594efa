// SPDX-License-Identifier: GPL-2.0-only
// The timeline's lanes for the kinds of code, and for the runtimes' pauses and deoptimizations.
'use strict';

// Each kind of ../../../profile/kind.h has the colour of a frame type.
const KIND_TYPES = [TYPE_UNKNOWN, 0, 6, TYPE_COMPILED, TYPE_STAND_IN, TYPE_STATE, 4, 3, 5];
const KIND_ORDER = [1, 2, 3, 4, 5, 6, 7, 8, 0];
const KIND_COLLECTOR = 5;
const KIND_RUNTIME = 6;
const MARK_COLLECTION = 1;
const MARK_DEOPT = 3;

/**
 * @typedef {object} ExtraLane
 * @property {number} height
 * @property {Lane} lane whose layers are frame types
 * @property {(sum: number) => number} share how much of the lane's height a bin with that sum fills
 * @property {(bin: number) => Facts} describe
 */

/**
 * Returns the layer of each trace that is CPU time, by its kind.
 * @param {Amounts} amounts
 */
function kindLayers({ selected, profile: { traceKind, samples } }) {
  return Int8Array.from(selected, (isSelected, trace) =>
    isSelected && !samples.isWait[trace] ? KIND_TYPES[traceKind[trace]] : NO_LAYER);
}

/** @param {Amounts} amounts */
function hasKinds({ event, profile }) {
  return event.isCpu && profile.head.jit.processes.length > 0;
}

/**
 * @param {Amounts} amounts
 * @param {Bins} bins
 * @returns {ExtraLane}
 */
function kindLane(amounts, bins) {
  const { profile, profile: { samples } } = amounts;
  const lane = new Lane('Kind of code', bins.count);
  bins.addAllSamples(lane, samples, samples.counts.byRow, kindLayers(amounts));
  return {
    height: 30, lane, share: () => 1,
    describe: (bin) => [[lane.name, KIND_ORDER.filter((kind) => lane.at(bin, KIND_TYPES[kind])).map((kind) =>
      `${shareText(lane.at(bin, KIND_TYPES[kind]), lane.sum(bin, TYPE_LAYERS))} ${profile.head.jit.kinds[kind]}`)
      .join('\n')]],
  };
}

/**
 * A bar is as high as the share of its time that the program was stopped for, but never invisible.
 * @param {Mark[]} pauses
 * @param {Bins} bins
 * @returns {ExtraLane}
 */
function pauseLane(pauses, bins) {
  const lane = new Lane('Pauses', bins.count);
  /** @type {(pause: Mark, bin: number) => number} */
  const overlap = ({ time, duration }, bin) =>
    Math.min(time + duration / 1000, bins.startOf(bin + 1)) - Math.max(time, bins.startOf(bin));
  for (const pause of pauses) {
    const layer = KIND_TYPES[pause.kind === MARK_COLLECTION ? KIND_COLLECTOR : KIND_RUNTIME];
    for (let bin = Math.max(0, bins.at(pause.time)); bin <= bins.at(pause.time + pause.duration / 1000); bin++) {
      lane.cells[bin * LAYERS + layer] += Math.max(0, overlap(pause, bin));
    }
  }
  return {
    height: 18, lane, share: (sum) => Math.min(1, Math.max(0.15, sum / bins.step)),
    describe: (bin) => [[lane.name, listItems(
      pauses.filter((pause) => overlap(pause, bin) > 0).sort((a, b) => b.duration - a.duration),
      ({ duration, text }) => `${millisecondsText(duration)} ms  ${text}`)]],
  };
}

/**
 * @param {Mark[]} deopts
 * @param {Bins} bins
 * @param {Profile} profile
 * @returns {ExtraLane}
 */
function deoptLane(deopts, bins, profile) {
  const lane = new Lane('Deoptimized', bins.count);
  const shown = deopts.filter(({ time }) => time >= bins.from && time < bins.to);
  for (const { time } of shown) lane.cells[bins.at(time) * LAYERS + KIND_TYPES[1]]++;
  const most = lane.most(TYPE_LAYERS);
  return {
    height: 18, lane, share: (sum) => Math.max(0.25, Math.sqrt(sum / most)),
    describe: (bin) => [[lane.name, listItems(shown.filter(({ time }) => bins.at(time) === bin), ({ frame, text }) =>
      frame < 0 ? text :
        `${cutTo(profile.labels[profile.frameFunction[frame]], 80)}, line ${profile.lineText(frame)}: ${text}`)]],
  };
}

/**
 * A lane is there if any process was watched for its events, so that the page keeps its layout.
 * @param {Amounts} amounts
 * @param {Bins} bins
 */
function extraLanes(amounts, bins) {
  const { profile, profile: { head: { jit: { processes } } } } = amounts;
  const marks = profile.marks.filter(({ pid }) => amounts.pids.has(pid));
  return [
    ...hasKinds(amounts) ? [kindLane(amounts, bins)] : [],
    ...processes.some(({ hasPauses }) => hasPauses) ?
      [pauseLane(marks.filter(({ kind }) => kind !== MARK_DEOPT), bins)] : [],
    ...processes.some(({ hasDeopts }) => hasDeopts) ?
      [deoptLane(marks.filter(({ kind }) => kind === MARK_DEOPT), bins, profile)] : [],
  ];
}
