// SPDX-License-Identifier: GPL-2.0-only
// The style sheet's colours, for canvases and swatches.
'use strict';

const CHANGE_STEPS = 8;

class Colours {
  constructor() {
    const style = getComputedStyle(document.documentElement);
    /** @param {string} name */
    const named = (name) => style.getPropertyValue(`--${name}`).trim();

    this.ink = named('ink');
    this.faint = named('faint');
    this.paper = named('paper');
    this.panel = named('panel');
    this.accent = named('accent');
    this.onFrame = named('on-frame');
    this.rest = named('rest');
    this.match = named('match');
    this.types = Array.from({ length: TYPES }, (_, type) => named(`type-${type}`));
    // From gone, through unchanged, to new.
    this.changes = Array.from({ length: 2 * CHANGE_STEPS + 1 }, (_, step) => blend(
      named('same'), named(step < CHANGE_STEPS ? 'shrank' : 'grew'), Math.abs(step / CHANGE_STEPS - 1)));
  }

  /**
   * In a comparison, twice or half as much is half of the full colour.
   * @param {Profile} profile
   * @param {number} type
   * @param {Sum} sum
   */
  of(profile, type, sum) {
    if (!profile.head.compared) return this.types[type];
    const change = sum.all ? (sum.new - sum.old) / Math.max(sum.new, sum.old) : 0;
    return this.changes[CHANGE_STEPS + Math.round(change * CHANGE_STEPS)];
  }
}

/**
 * @param {string} from as #rrggbb
 * @param {string} to
 * @param {number} share of `to`
 */
function blend(from, to, share) {
  const channels = [1, 3, 5].map((at) => Math.round(
    parseInt(from.slice(at, at + 2), 16) * (1 - share) + parseInt(to.slice(at, at + 2), 16) * share));
  return `rgb(${channels.join(' ')})`;
}
