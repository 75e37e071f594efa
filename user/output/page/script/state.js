// SPDX-License-Identifier: GPL-2.0-only
// What the user has chosen. The page shows a function of this, and the address holds all of it.
'use strict';

const VIEWS = ['flame', 'tree', 'table'];
const SORTS = ['self', 'total', 'loads'];

/**
 * @typedef {object} Looks
 * @property {string} view
 * @property {boolean} reverse
 * @property {boolean} icicle
 * @property {boolean} perThread
 * @property {number[]} path the functions down to the call that the user has zoomed to, which the
 *   selection may lack
 * @property {string} search
 * @property {number} hit which of the search's matches is shown, or -1
 * @property {number} selected the function of the panel, or -1
 * @property {string} sort the table's column
 * @property {[number, number] | null} axis the part of the timeline that is magnified
 * @property {string} theme or '' for the system's
 *
 * @typedef {Choice & Looks} State
 */

/**
 * A comparison opens on the table, which has the largest changes first.
 * @param {Head} head
 * @returns {State}
 */
function openingState({ options: { view, event, byWeight, reverse, icicle, perThread, pools, own }, compared }) {
  return {
    view: compared && view === 'flame' ? 'table' : view,
    event, byWeight, reverse, icicle, perThread: perThread && !pools, pools, own,
    pid: -1, thread: -1, range: null, axis: null, path: [], search: '', hit: -1, selected: -1, sort: 'self', theme: '',
  };
}

/**
 * Makes the timeline and the views agree: the views count nothing that is off a magnified timeline.
 * @param {Head} head
 * @param {State} state
 * @returns {State}
 */
function settleTimes(head, state) {
  const { axis } = state;
  const chosen = state.range || axis;
  const range = chosen && snapRange(head, chosen);
  const fits = axis && range && range[0] < range[1] &&
    Math.max(range[0], head.start) >= axis[0] && Math.min(range[1], head.end) <= axis[1];
  return { ...state, range, axis: fits ? axis : null };
}

/**
 * A path means something only among states that have the same shape.
 * @param {State} state
 */
function shapeOf({ reverse, perThread, pools, own }) {
  return String([reverse, perThread, pools, own]);
}
