// SPDX-License-Identifier: GPL-2.0-only
// The panel beside the views, which tells all about the selected function.
'use strict';

const PANEL_ROWS = 10;
const STAND_IN_TEXT = 'This name stands for stacks that have none of the program\'s code. Own code shows all of them.';

/**
 * A row of one of the panel's lists. The rows of highest rank are shown first, in their order.
 * @typedef {{rank: number, cells: string[], content: () => (Node|string)[]}} PanelRow
 */

/**
 * @param {string} id
 * @param {string} title
 * @param {Column[]} columns
 * @param {PanelRow[]} rows
 * @param {Map<string, number>} limits of the lists that the user has lengthened, by id
 * @returns {HTMLElement[]} nothing, if there are no rows
 */
function makeList(id, title, columns, rows, limits) {
  const limit = limits.get(id) || PANEL_ROWS;
  if (!rows.length) return [];
  const shown = new Set([...rows].sort((a, b) => b.rank - a.rank).slice(0, limit));
  const body = make('tbody', '');
  for (const { cells, content } of rows.filter((row) => shown.has(row))) {
    body.append(make('tr', '', ...cells.map((text, i) => make('td', `number ${columns[i].className}`, text)),
      make('td', '', ...content())));
  }
  const head = make('tr', '', ...columns.map(({ heading, className }) => make('th', `number ${className}`, heading)),
    make('th', '', title));
  const section = make('section', '', make('table', '', make('thead', '', head), body));
  section.id = id;
  if (rows.length > limit) {
    section.append(makeButton('link', `${countText(rows.length - limit)} more`, () => {
      section.replaceWith(...makeList(id, title, columns, rows, limits.set(id, 5 * limit)));
      byId('panel').focus({ preventScroll: true });
    }));
  }
  return [section];
}

/** @param {string} text */
function remarkOn(text) {
  return text ? ['  ', make('span', 'remark', text)] : [];
}

class Panel {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.box = byId('panel');
    this.basis = new Basis();
    this.functionBasis = new Basis();
    /** @type {Map<string, number>} */
    this.limits = new Map();
  }

  get hasFocus() {
    return this.box.contains(document.activeElement);
  }

  show() {
    const { box, hasFocus, page: { amounts, colours, state: { selected } } } = this;
    if (!this.basis.changesTo(selected, amounts, colours)) return;
    const isNew = this.functionBasis.changesTo(selected);
    const scrolled = isNew ? 0 : box.scrollTop;
    if (isNew) this.limits.clear();
    box.hidden = selected < 0;
    box.replaceChildren(...selected < 0 ? [] : this.makeContents(new Survey(amounts, selected)));
    if (scrolled || hasFocus) box.scrollTop = scrolled;
    if (hasFocus && selected < 0) this.page.focusView();
    else if (hasFocus) box.focus({ preventScroll: true });
  }

  /** @param {Survey} survey */
  makeContents(survey) {
    const { page, page: { profile, amounts } } = this;
    const { fn, whole } = survey;
    const copy = makeButton('', 'Copy', () => copyName(profile.labels[fn]));
    const close = makeButton('', '×', () => page.select(-1));
    Object.assign(copy, { id: 'copy', title: 'Copy the name (Ctrl-C)' });
    Object.assign(close, { id: 'close', title: 'Close (Escape)' });
    const name = make('h2', '', marked(profile.labels[fn], whole.isApproximate));
    /** @type {Facts} */
    const facts = [
      ['In', profile.place(fn)], ['Total', amounts.describe(whole.total)], ['Self', amounts.describe(whole.self)],
    ];
    const isState = [...survey.tiers.values()].some(({ frame }) => profile.frameType[frame] === TYPE_STATE);
    const compilations = makeCompilations(amounts, fn, this.limits);
    const isFolded = page.state.own ? ', or Own code has folded it away' : '';

    if (!page.state.own && profile.isStandIn(fn)) {
      return [make('header', '', name, copy, close), make('p', '', STAND_IN_TEXT), ...this.makePlaces(fn)];
    }
    return [
      make('header', '', name, copy, close),
      makeFacts(facts),
      ...whole.total.all ? [] : [make('p', '', `It has no samples in this selection${isFolded}.`)],
      ...makeFindingsOf(amounts, fn),
      ...this.makePlaces(fn),
      ...this.makeLines(survey),
      ...this.makeCalls('callers', 'Callers', survey.callers, fn),
      ...this.makeCalls('callees', 'Callees', survey.callees, fn),
      ...isState ? [] : this.makeTiers(survey),
      ...compilations.length ? compilations : this.makeLoads(fn),
      ...makeListings(profile, fn),
    ];
  }

  /**
   * Lists sums, largest first. A comparison has room only for the change and both amounts.
   * @param {string} id
   * @param {string} title
   * @param {[Sum, PanelRow['content']][]} entries
   */
  makeSums(id, title, entries) {
    const { amounts, amounts: { unit, oldScale }, profile: { head } } = this.page;
    const columns = !head.compared ? amounts.columns('Total') : [
      { heading: `±${head.scaled ? 'points' : unit.name}`, className: 'amount' },
      ...['old', 'new'].map((heading) => ({ heading, className: 'amount' })),
    ];
    /** @param {Sum} sum */
    const cellsOf = (sum) => !head.compared ? amounts.cells(sum) :
      [amounts.changeText(sum.change, false), unit.number(sum.old / oldScale), unit.number(sum.new)];
    return makeList(id, head.compared ? `${title}, in ${unit.name}` : title, columns, entries
      .sort(([a], [b]) => Math.abs(b.change) - Math.abs(a.change) || b.all - a.all)
      .map(([sum, content], i) => ({ rank: -i, cells: cellsOf(sum), content })), this.limits);
  }

  /**
   * A function's name, which leads to its own panel.
   * @param {number} fn
   * @param {boolean} isApproximate
   */
  makeLink(fn, isApproximate) {
    const { page, page: { profile } } = this;
    const text = fn < 0 ? 'no caller' : marked(profile.labels[fn], isApproximate);
    if (!profile.isFunction(fn)) return make('span', 'faint', text);
    // After the first click of a double click, another link lies under the mouse.
    return makeButton('link', text, ({ detail }) => detail > 1 || page.select(fn));
  }

  /**
   * The states or classes that are charged to a function, or the places of a state or a class.
   * @param {number} selected
   */
  makePlaces(selected) {
    const { amounts } = this.page;
    const places = measurePlaces(amounts);
    return [
      ...this.makeSums('states', amounts.event.hasClasses ? 'Classes here' : 'Waits here', places
        .filter(({ fn }) => fn === selected).map(({ state, self }) => [self, () => [this.makeLink(state, false)]])),
      ...this.makeSums('places', 'Places', places.filter(({ state }) => state === selected)
        .map(({ fn, self, isApproximate }) => [self, () => [this.makeLink(fn, isApproximate)]])),
    ];
  }

  /**
   * @param {string} id
   * @param {string} title
   * @param {Map<number, Part>} parts
   * @param {number} selected
   */
  makeCalls(id, title, parts, selected) {
    return this.makeSums(id, title, [...parts].map(([fn, { total, inlined, hasCall, isApproximate }]) => [total, () => [
      this.makeLink(fn, isApproximate),
      ...remarkOn(fn === selected ? 'recursion or overload' : ''),
      ...remarkOn(!inlined.size ? '' : hasCall ? 'partly inlined' : 'inlined'),
    ]]));
  }

  /** @param {Survey} survey */
  makeTiers({ tiers }) {
    const { colours, profile } = this.page;
    /** @param {number} frame */
    const colour = (frame) => profile.head.compared ? '' : swatch(colours.types[profile.frameType[frame]]);
    return this.makeSums('tiers', 'Tiers', [...tiers].filter(([, { total }]) => total.all)
      .map(([name, { total, frame }]) => [total, () => [colour(frame), name]]));
  }

  /**
   * Lists the hottest lines in the order of the source. A comparison has none, since edits move them.
   * @param {Survey} survey
   */
  makeLines({ fn, lines }) {
    const { amounts, profile, profile: { frameLine, frameInlinedFrom, frameSource, frameSourceMissing } } = this.page;
    /** @param {Part} part */
    const order = ({ frame }) => frameLine[frame] ? `0 ${frameInlinedFrom[frame]}\n${1e10 + frameLine[frame]}` : '1';
    const parts = [...lines.values()].sort((a, b) => order(a) < order(b) ? -1 : 1);
    if (profile.head.compared || !parts.some(({ frame }) => frameLine[frame])) return [];

    /** @param {Set<number>} functions */
    const namesOf = (functions) =>
      cutTo([...functions].map((other) => shortestForm(profile.labels[other])).join(', '), 200);
    const inlining = new Inlining(profile, fn);
    const [share, amount] = amounts.columns('Total');
    const columns = [share, { ...amount, className: 'amount minor' }, amounts.columns('Self')[0]];
    const list = makeList('lines', 'Lines', columns, parts.map(({ frame, total, self, inlined, isApproximate }) => ({
      rank: total.all,
      cells: [...amounts.cells(total), amounts.cells(self)[0]],
      content: () => [
        make('b', '', frameLine[frame] ? marked(profile.lineText(frame), isApproximate) : 'no line'),
        ...frameSource[frame] ? ['  ', make('code', '', frameSource[frame].trim())] : [],
        ...remarkOn(inlining.remark(frame)),
        ...remarkOn(inlined.size ? `inlines ${namesOf(inlined)}` : ''),
      ],
    })), this.limits);
    const notes = !profile.head.embedsSource ? ['Convert with --embed-source to see the text of these lines.'] :
      [...new Set(parts.map(({ frame }) => frameSourceMissing[frame]))].filter(Boolean)
        .map((reason) => `Source text is missing: ${reason}.`);
    return [...list, ...notes.map((text) => make('p', 'source-note', text))];
  }

  /** @param {number} fn */
  makeLoads(fn) {
    const { amounts, profile } = this.page;
    const loads = amounts.loadsAtAnyTime.filter(({ frame }) => profile.frameFunction[frame] === fn);
    const rows = loads.map(({ time, frame, again }) => ({
      rank: -time,
      cells: [secondsText(time)],
      content: () => [profile.tier(frame), ...remarkOn(again ? 'recompiled' : '')],
    }));
    return makeList('function-loads', 'Loads', [{ heading: 'Time', className: 'amount' }], rows, this.limits);
  }
}
