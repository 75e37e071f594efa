// SPDX-License-Identifier: GPL-2.0-only
// Works out all that follows from the state, and shows it.
'use strict';

// A change of any other part of the state gives the search other matches, or another order of them.
const KEEPING_HIT = ['search', 'hit', 'path', 'selected', 'icicle', 'theme', 'axis'];

class Page {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.address = new Address(profile);
    this.state = openingState(profile.head);
    // What was wrong with the address, until the user's next step.
    this.complaint = '';
    /** @type {Map<string, number[]>} the zoom that the user has left in each shape of the graph */
    this.paths = new Map();

    // Each of the following is made anew only when what it is made from has changed.
    this.bases = Object.fromEntries(['colours', 'amounts', 'scale', 'graph', 'found', 'hits', 'focus', 'about',
      'legend'].map((name) => [name, new Basis()]));
    /** @type {Colours} */ this.colours;
    /** @type {Amounts} */ this.amounts;
    /** @type {Graph} */ this.graph;
    this.fullChange = 0;
    /** @type {SearchMatch | null} */ this.found = null;
    /** @type {Hits | null} */ this.hits = null;
    this.hitCount = 0;
    /** @type {Call} the user's zoom, as far as the selection has it */ this.wanted;
    /** @type {Call} that, unless a match could not be seen there */ this.zoomed;
    /** @type {Match | null} what the timeline picks out: the matches, or else the function `focused` */
    this.focus = null;
    this.focused = -1;

    this.flame = new Flame(this);
    this.tree = new Tree(this);
    this.table = new Table(this);
    this.panel = new Panel(this);
    this.timeline = new Timeline(this);
    this.range = new RangeFields(this);
    this.controls = new Controls(this);
    this.keyboard = new Keyboard(this);
    copyCurrentName(this);
  }

  // The current view, if it is one that shows the graph.
  get graphView() {
    return { flame: this.flame, tree: this.tree }[this.state.view] || null;
  }

  /** @returns {Flame | Tree | Table} */
  get view() {
    return this.graphView || this.table;
  }

  focusView() {
    this.view.box.focus({ preventScroll: true });
  }

  followAddress() {
    const { state, complaint } = this.address.read();
    this.complaint = complaint;
    this.enter(state, false);
    this.revealHit();
  }

  /**
   * Takes a step that Back undoes.
   * @param {Partial<State>} changes
   * @param {string} [run] steps in a row that have the same text here count as one
   */
  change(changes, run = '') {
    const was = this.state;
    const state = { ...was, ...changes };
    if (shapeOf(state) !== shapeOf(was)) {
      this.paths.set(shapeOf(was), was.path);
      state.path = this.paths.get(shapeOf(state)) || [];
    }
    const renumbers = Object.keys(changes).some((name) => !KEEPING_HIT.includes(name));
    const choosesHit = state.search.trim() !== was.search.trim() || (state.hit >= 0 && renumbers);
    this.complaint = '';
    this.enter(state, choosesHit);
    if (choosesHit || 'hit' in changes) this.revealHit();
    this.address.write(this.state, run);
  }

  /**
   * @param {State} state
   * @param {boolean} choosesHit the state's match is to be replaced by the one that is nearest at hand
   */
  enter(state, choosesHit) {
    const was = { graph: this.graph, graphView: this.graphView };
    if (was.graph && !this.view.box.hidden) this.view.noteScroll();
    this.state = settleTimes(this.profile.head, state);
    this.measure();
    this.findMatches();
    // The panel comes first, because the room that it leaves decides how far to zoom for a match.
    this.panel.show();

    const { graph, graphView, hits, wanted, state: now } = this;
    if (choosesHit) {
      const isOnScreen = graphView && graphView === was.graphView && graph === was.graph;
      now.hit = hits ? hits.first(isOnScreen ? graphView.callsInSight() : [], wanted) : 0;
    }
    if (now.hit >= this.hitCount) now.hit = -1;
    this.zoomed = graphView && hits && now.hit >= 0 ? graphView.zoomFor(hits.callAt(now.hit), wanted) : wanted;
    this.findFocus();
    this.show();
  }

  revealHit() {
    const { graphView, hits, state: { hit } } = this;
    if (hit < 0 || this.view.box.hidden) return;
    if (graphView && hits) graphView.reveal(hits.callAt(hit));
    else this.table.reveal(hit);
  }

  measure() {
    const { profile, bases, state, state: { event, byWeight, own, pools, pid, thread, range } } = this;
    if (bases.colours.changesTo(isDark(state.theme))) this.colours = applyTheme(state.theme);
    if (bases.amounts.changesTo(event, byWeight, own, pools, pid, thread, String(range))) {
      this.amounts = new Amounts(profile, state);
    }
    const coloursSelf = state.view === 'table' && state.sort !== 'total';
    if (profile.head.compared && bases.scale.changesTo(this.amounts, coloursSelf)) {
      this.fullChange = fullChange(this.amounts, coloursSelf);
    }
    if (bases.graph.changesTo(this.amounts, shapeOf(state))) this.graph = new Graph(this.amounts, state);
    this.wanted = this.graph.follow(state.path);
  }

  findMatches() {
    const { bases, graph, state: { own, pools, perThread, search, view } } = this;
    const text = search.trim();
    if (bases.found.changesTo(text, own, pools, perThread)) this.found = text ? new SearchMatch(graph, text) : null;
    const { found } = this;
    if (bases.hits.changesTo(found, graph, view === 'table')) {
      this.hits = found && view !== 'table' ? new Hits(graph, found) : null;
    }
    this.hitCount = this.hits ? this.hits.list.length : found ? this.table.list().length : 0;
  }

  findFocus() {
    const { profile, found, graph, zoomed, state: { selected, view } } = this;
    const fn = selected >= 0 || view === 'table' ? selected : zoomed.fn;
    this.focused = !found && profile.timed && profile.isFunction(fn) ? fn : -1;
    if (!this.bases.focus.changesTo(found, this.focused, this.state.own)) return;
    this.focus = found || (this.focused < 0 ? null : new Match(graph, profile.only(fn)));
  }

  /**
   * @param {number} type
   * @param {Sum} sum
   */
  colourOf(type, sum) {
    return this.profile.head.compared ? this.colours.ofChange(sum.change, this.fullChange) : this.colours.types[type];
  }

  /**
   * Opens a function's panel, or closes the panel for anything else.
   * @param {number} fn
   */
  select(fn) {
    this.change({ selected: this.profile.isFunction(fn) ? fn : -1 });
  }

  /**
   * A panel that is open follows the zoom.
   * @param {number[]} path
   * @param {boolean} opensPanel
   */
  zoomAlong(path, opensPanel) {
    const fn = path.length ? path[path.length - 1] : -1;
    const hasPanel = (opensPanel || this.state.selected >= 0) && this.profile.isFunction(fn);
    this.change({ path, hit: -1, selected: hasPanel ? fn : -1 });
  }

  /**
   * @param {Call} call
   * @param {boolean} opensPanel
   */
  zoomTo(call, opensPanel) {
    this.zoomAlong(call.path(), opensPanel);
  }

  /** @param {number} step 1 or -1 */
  visitMatch(step) {
    const { hitCount, state: { hit } } = this;
    if (!hitCount) return;
    this.change({ hit: (Math.max(hit, step < 0 ? 0 : -1) + step + hitCount) % hitCount }, 'match');
    if (this.view === this.flame) this.flame.describeCursor();
  }

  // Shows the same state in a window that has another size or theme.
  refresh() {
    this.enter(this.state, false);
  }

  show() {
    const { profile, state, amounts } = this;
    const empty = !amounts.total.all;
    hideTip();
    if (this.bases.about.changesTo(state.event)) showAbout(profile, state.event);
    this.controls.show();
    this.range.show();
    if (this.bases.legend.changesTo(amounts, this.colours, this.fullChange)) {
      showLegend(this);
      showJit(this);
    }
    showTotals(this);
    showMatches(this);
    showTrail(this);
    showNote([this.complaint, explainRange(profile.head, state.range), explainZoom(this)]);
    for (const view of VIEWS) byId(view).hidden = empty || view !== state.view;
    byId('nothing').hidden = !empty;
    fitAmounts(amounts);
    if (profile.timed) this.timeline.show();
    if (!empty) this.view.show();
  }
}

async function openPage() {
  applyTheme('');
  const profile = await readProfile(byId('data').textContent || '');
  if (!profile.samples.trace.length) {
    showAbout(profile, profile.head.options.event);
    byId('notice').textContent = 'This profile has no samples.';
    byId('help').hidden = byId('theme').hidden = true;
    return;
  }
  byId('notice').hidden = true;
  byId('profile').hidden = false;
  const page = new Page(profile);
  page.followAddress();
  page.focusView();
  addEventListener('popstate', () => {
    const { view } = page;
    page.followAddress();
    if (page.view !== view) page.focusView();
  });
  addEventListener('resize', () => page.refresh());
  PREFERS_DARK.addEventListener('change', () => page.refresh());
}

openPage().catch((error) => {
  byId('notice').hidden = false;
  byId('notice').textContent =
    `The profile cannot be opened: ${error}. The file is damaged, or the browser is older than 2023.`;
  throw error;
}).finally(() => document.body.classList.add('ready'));
