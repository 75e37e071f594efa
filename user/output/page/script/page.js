// SPDX-License-Identifier: GPL-2.0-only
// What the user has chosen, and all that follows from it.
'use strict';

/**
 * @typedef {object} Looks
 * @property {string} view
 * @property {boolean} reverse
 * @property {boolean} icicle
 * @property {boolean} perThread
 * @property {number[]} path the functions down to the call that is zoomed to
 * @property {string} search
 * @property {number} picked the one function that the search stands for, or -1
 * @property {[number, number] | null} axis the part of the timeline that is magnified
 *
 * @typedef {Choice & Looks} State
 */

class Page {
  /** @param {Profile} profile */
  constructor(profile) {
    const { view, event, reverse, icicle, perThread, byWeight } = profile.head.options;
    this.profile = profile;
    /** @type {State} */
    this.state = {
      view, event, reverse, icicle, perThread, byWeight,
      pid: -1, thread: -1, range: null, axis: null, path: [], search: '', picked: -1,
    };
    this.colours = new Colours();
    this.amounts = new Amounts(profile, this.state);
    this.graph = new Graph(this.amounts, this.state);
    this.zoomed = this.graph.root;
    /** @type {Match | null} by the search */
    this.found = null;
    /** @type {Match | null} what the timeline picks out: that, or the function zoomed to */
    this.focus = null;
    this.visited = -1;

    /** @type {Record<string, Flame | Tree | Table>} */
    this.views = { flame: new Flame(this), tree: new Tree(this), table: new Table(this) };
    this.timeline = new Timeline(this);
    this.controls = new Controls(this);
  }

  /** @param {Partial<State>} changes */
  change(changes) {
    /** @param {...(keyof State)} names */
    const has = (...names) => names.some((name) => name in changes);
    const state = this.state = { ...this.state, ...changes };
    const reshaped = has('reverse', 'perThread');
    const reweighed = has('event', 'byWeight', 'pid', 'thread', 'range');

    if (reshaped) state.path = [];
    if (reweighed) this.amounts = new Amounts(this.profile, state);
    if (reweighed || reshaped) this.graph = new Graph(this.amounts, state);
    if (reweighed || reshaped || has('search')) this.visited = -1;
    if (has('search') && !has('picked')) state.picked = -1;
    if (has('search', 'perThread')) this.found = state.search ? this.find() : null;

    const { fn, type } = this.zoomed = this.graph.follow(state.path);
    state.path = state.path.slice(0, this.zoomed.level);
    const showsFunction = type !== TYPE_GROUP && state.view !== 'table' && this.profile.timed;
    this.focus = this.found || (showsFunction ? new Match(this.graph, (_, other) => other === fn) : null);
    this.show();
  }

  find() {
    const { picked, search } = this.state;
    return new Match(this.graph, picked < 0 ? searchTest(search, this.profile.labels) : (_, fn) => fn === picked);
  }

  /** @param {Call} call */
  zoomTo(call) {
    this.change({ path: call.path() });
  }

  /** @param {number} step 1 or -1 */
  visitMatch(step) {
    if (!this.found) return;
    const wanted = Math.max(0, this.visited + step);
    const calls = this.graph.matches(this.found, wanted + 1);
    if (!calls.length) return;
    this.visited = wanted % calls.length;
    this.zoomTo(calls[this.visited]);
  }

  show() {
    const empty = !this.amounts.total.all;
    hideTip();
    this.controls.show();
    showLegend(this);
    showTotals(this);
    for (const view of VIEWS) byId(view).hidden = empty || view !== this.state.view;
    byId('nothing').hidden = !empty;
    if (this.profile.timed) this.timeline.show();
    if (!empty) this.views[this.state.view].show();
  }
}

async function openPage() {
  const root = document.documentElement;
  const prefersDark = matchMedia('(prefers-color-scheme: dark)');
  /** @type {Page | undefined} */
  let page;
  /** @param {boolean} dark */
  const setTheme = (dark) => {
    root.classList.toggle('dark', dark);
    if (!page) return;
    page.colours = new Colours();
    page.show();
  };
  setTheme(prefersDark.matches);
  prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
  byId('theme').addEventListener('click', () => setTheme(!root.classList.contains('dark')));

  const profile = await readProfile(byId('data').textContent || '');
  showAbout(profile);
  if (!profile.sampleNode.length) {
    byId('notice').textContent = 'This profile has no samples.';
    byId('help').hidden = true;
    return;
  }
  byId('notice').hidden = true;
  byId('profile').hidden = false;
  const shown = page = new Page(profile);
  shown.show();
  shown.controls.focusView();
  addEventListener('resize', () => shown.show());
}

openPage().catch((error) => {
  byId('notice').hidden = false;
  byId('notice').textContent =
    `The profile cannot be opened: ${error}. The file is damaged, or the browser is older than 2023.`;
  throw error;
}).finally(() => document.body.classList.add('ready'));
