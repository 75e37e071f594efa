// SPDX-License-Identifier: GPL-2.0-only
// The style sheet's colours, for canvases and swatches.
'use strict';

const CHANGE_STEPS = 32;
const PREFERS_DARK = matchMedia('(prefers-color-scheme: dark)');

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
    // From the largest loss, through no change, to the largest gain.
    this.changes = Array.from({ length: 2 * CHANGE_STEPS + 1 }, (_, step) => blend(
      named('same'), named(step < CHANGE_STEPS ? 'shrank' : 'grew'), Math.abs(step / CHANGE_STEPS - 1)));
  }

  /**
   * @param {number} change
   * @param {number} full the size of change that has the full colour
   */
  ofChange(change, full) {
    const steps = Math.min(CHANGE_STEPS, Math.round(CHANGE_STEPS * Math.abs(change) / full));
    return this.changes[CHANGE_STEPS + Math.sign(change) * steps];
  }
}

/** @param {string} theme or '' for the system's */
function isDark(theme) {
  return theme ? theme === 'dark' : PREFERS_DARK.matches;
}

/** @param {string} theme */
function applyTheme(theme) {
  document.documentElement.classList.toggle('dark', isDark(theme));
  return new Colours();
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
