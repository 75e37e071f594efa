// SPDX-License-Identifier: GPL-2.0-only
// The table of functions.
'use strict';

const TABLE_ROWS = 50;

/** @typedef {{fn: number, self: Sum, total: Sum, loads: number, type: number}} Heat */

/**
 * What each frame has of its function's total, in which a recursion counts once.
 * @param {Profile} profile
 * @param {Uint32Array} traces
 * @param {Float64Array} amounts
 */
function totalsByFrame({ stacks, traceStart, traceEnd, frameFunction, labels }, traces, amounts) {
  const totals = new Float64Array(frameFunction.length);
  const lastTrace = new Int32Array(labels.length).fill(-1);
  for (let i = 0; i < traces.length; i++) {
    const trace = traces[i];
    for (let at = traceStart[trace], end = traceEnd[trace]; at < end; at++) {
      const fn = frameFunction[stacks[at]];
      if (lastTrace[fn] !== trace) totals[stacks[at]] += amounts[trace];
      lastTrace[fn] = trace;
    }
  }
  return totals;
}

/** @param {Amounts} amounts */
function measureHeat(amounts) {
  const { profile, traces } = amounts;
  const { stacks, traceEnd, frameFunction, frameType } = profile;
  const all = totalsByFrame(profile, traces, amounts.of);
  const old = profile.head.compared ? totalsByFrame(profile, traces, amounts.old) : null;
  const heaviest = profile.labels.map(() => -1);
  /** @type {Heat[]} */
  const heats = profile.labels.map((_, fn) => ({ fn, self: new Sum(), total: new Sum(), loads: 0, type: 0 }));

  frameFunction.forEach((fn, frame) => {
    heats[fn].total.all += all[frame];
    heats[fn].total.old += old ? old[frame] : 0;
    if (all[frame] <= heaviest[fn]) return;
    heaviest[fn] = all[frame];
    heats[fn].type = frameType[frame];
  });
  traces.forEach((trace) => heats[frameFunction[stacks[traceEnd[trace] - 1]]].self.add(amounts, trace));
  for (const { frame } of amounts.loads) heats[frameFunction[frame]].loads++;
  return heats.filter(({ total, loads, type }) => (total.all || loads) && type !== TYPE_GROUP);
}

class Table {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.box = byId('table');
    this.sortBy = 'Self';
    this.limit = TABLE_ROWS;
    /** @type {Amounts | null} */
    this.measured = null;
    /** @type {Heat[]} */
    this.heats = [];
  }

  /** @param {Heat} heat */
  rank(heat) {
    if (this.sortBy === 'Loads') return heat.loads;
    const sum = this.sortBy === 'Self' ? heat.self : heat.total;
    return Math.abs(sum.new - sum.old);
  }

  show() {
    const { amounts, found, profile } = this.page;
    if (this.measured !== amounts) {
      this.measured = amounts;
      this.heats = measureHeat(amounts);
    }
    const heats = this.heats.filter(({ fn }) => !found || found.functions[fn])
      .sort((a, b) => this.rank(b) - this.rank(a) || b.total.all - a.total.all);

    const headings = [...amounts.headings('Self'), ...amounts.headings('Total'), ...profile.timed ? ['Loads'] : []];
    const head = make('tr', '', ...headings.map((text) => this.makeHeading(text)),
      make('th', '', 'Function'), make('th', '', profile.timed ? 'In' : ''));
    const body = make('tbody', '');
    for (const heat of heats.slice(0, this.limit)) body.append(this.makeRow(heat));
    this.box.replaceChildren(make('table', '', make('thead', '', head), body));

    if (heats.length > this.limit) {
      const more = make('button', '', `${countText(heats.length - this.limit)} more`);
      more.addEventListener('click', () => {
        this.limit *= 2;
        this.show();
      });
      this.box.append(more);
    }
  }

  /** @param {string} text */
  makeHeading(text) {
    if (!['Self', 'Total', 'Loads'].includes(text)) return make('th', 'number', text);
    const button = make('button', '', text);
    const heading = make('th', 'number', button);
    button.id = `sort-${text.toLowerCase()}`;
    if (text === this.sortBy) heading.setAttribute('aria-sort', 'descending');
    button.addEventListener('click', () => {
      this.sortBy = text;
      this.show();
      byId(button.id).focus();
    });
    return heading;
  }

  /** @param {Heat} heat */
  makeRow({ fn, self, total, loads, type }) {
    const { amounts, colours, profile } = this.page;
    const label = profile.labels[fn];
    const cells = [...amounts.cells(self), ...amounts.cells(total)];
    if (profile.timed) cells.push(loads ? countText(loads) : '');
    const colour = colours.of(profile, type, total);
    const row = make('tr', '', ...cells.map((text) => make('td', 'number', text)),
      make('td', 'name', swatch(colour), label), make('td', 'faint', profile.place(fn)));

    const choose = () => this.page.change({ search: `^${escapeRegex(label)}$` });
    row.tabIndex = 0;
    row.addEventListener('click', () => String(getSelection()) || choose());
    row.addEventListener('keydown', (event) => event.key === 'Enter' && choose());
    return row;
  }
}
