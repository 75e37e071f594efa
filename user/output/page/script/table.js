// SPDX-License-Identifier: GPL-2.0-only
// The table of functions.
'use strict';

const TABLE_ROWS = 50;

/** @typedef {{fn: number, self: Sum, total: Sum, loads: number, type: number, isApproximate: boolean}} Heat */

/**
 * A recursion counts once in a function's total.
 * @param {Amounts} amounts
 */
function measureHeat({ profile, own, through, loads }) {
  const { nodeFrame, nodeEnd, frameFunction, frameType, labels } = profile;
  /** @type {Heat[]} */
  const heats = labels.map((_, fn) =>
    ({ fn, self: new Sum(), total: new Sum(), loads: 0, type: 0, isApproximate: false }));
  const countedUpTo = new Uint32Array(labels.length);
  const byFrame = new Float64Array(frameFunction.length);

  for (let node = 0; node < nodeFrame.length; node++) {
    const fn = frameFunction[nodeFrame[node]];
    heats[fn].self.add(own, node);
    if (through.all[node] && profile.isDoubtful(nodeFrame[node])) heats[fn].isApproximate = true;
    if (node < countedUpTo[fn]) continue;
    countedUpTo[fn] = nodeEnd[node];
    heats[fn].total.add(through, node);
    byFrame[nodeFrame[node]] += through.all[node];
  }

  const heaviest = labels.map(() => -1);
  frameFunction.forEach((fn, frame) => {
    if (byFrame[frame] <= heaviest[fn]) return;
    heaviest[fn] = byFrame[frame];
    heats[fn].type = frameType[frame];
  });
  // A row may stand for many stubs, overloads or processes. It has the loads of the one with most.
  /** @type {Map<number, number>} */
  const bySubject = new Map();
  for (const { subject } of loads) addTo(bySubject, subject, 1);
  for (const { frame, subject } of loads) {
    const heat = heats[frameFunction[frame]];
    heat.loads = Math.max(heat.loads, bySubject.get(subject) || 0);
  }
  return heats.filter((heat) => (heat.total.all || heat.loads) && heat.type !== TYPE_GROUP);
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
      make('th', '', 'Function'), make('th', profile.timed ? 'place' : 'number', profile.timed ? 'In' : ''));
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
  makeRow({ fn, self, total, loads, type, isApproximate }) {
    const { amounts, colours, profile } = this.page;
    const label = profile.labels[fn];
    const cells = [...amounts.cells(self), ...amounts.cells(total)];
    if (profile.timed) cells.push(loads ? countText(loads) : '');
    const colour = colours.of(profile, type, total);
    const row = make('tr', '', ...cells.map((text) => make('td', 'number', text)),
      make('td', 'name', swatch(colour), (isApproximate ? APPROXIMATE_MARK : '') + label),
      make('td', 'faint', profile.place(fn)));

    const choose = () => this.page.change({ search: label, picked: fn });
    row.tabIndex = 0;
    row.addEventListener('click', () => String(getSelection()) || choose());
    row.addEventListener('keydown', (event) => event.key === 'Enter' && choose());
    return row;
  }
}
