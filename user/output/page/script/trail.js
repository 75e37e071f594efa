// SPDX-License-Identifier: GPL-2.0-only
// The trail of the zoom: the calls from the root to the one that is zoomed to.
'use strict';

const TRAIL_CALLS = 3;

/** @param {Page} page */
function showTrail(page) {
  const { profile, zoomed, wanted, state } = page;
  // Where a search has moved the zoom, the trail leads to what is shown.
  const path = state.view === 'table' ? [] : zoomed === wanted ? state.path : zoomed.path();
  const first = Math.max(0, path.length - TRAIL_CALLS);
  /** @type {(level: number, text: string) => HTMLElement} */
  const crumb = (level, text) => {
    const button = makeButton(level > zoomed.level ? 'link absent' : 'link', text, ({ detail }) =>
      detail > 1 || page.zoomAlong(path.slice(0, level), false));
    button.title = level ? profile.labels[path[level - 1]] : 'all';
    return button;
  };
  const crumbs = !path.length ? [] : [
    crumb(0, 'all'),
    ...first ? [crumb(first, '…')] : [],
    ...path.slice(first).map((fn, i) => crumb(first + i + 1, shortestForm(profile.labels[fn]))),
  ];
  const hadFocus = byId('trail').contains(document.activeElement);
  byId('trail').replaceChildren(...crumbs.flatMap((button, i) => i ? ['›', button] : [button]));
  byId('unzoom').hidden = !path.length;
  if (hadFocus) page.focusView();
}

/**
 * Returns a sentence if the selection lacks the call that the user has zoomed to.
 * @param {Page} page
 */
function explainZoom({ profile, amounts, graph, wanted, zoomed, state: { path, view } }) {
  if (wanted.level === path.length || zoomed !== wanted || view === 'table' || !amounts.total.all) return '';
  const lacking = cutTo(profile.labels[path[path.length - 1]], 80);
  const shown = cutTo(graph.label(wanted), 80);
  return `The zoom is on a call of ${lacking} that has no samples in this selection. Until it has, ${shown} is shown.`;
}
