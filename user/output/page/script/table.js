// SPDX-License-Identifier: GPL-2.0-only
// The table of functions. A search leaves only the rows that match.
'use strict';

const TABLE_ROWS = 50;

class Table {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.box = byId('table');
    this.limit = TABLE_ROWS;
    // A row far beyond the limit that is shown by itself, or -1.
    this.distant = -1;
    /** @type {Heat[]} */ this.heats = [];
    /** @type {Heat[]} those that the search leaves, in their order */ this.listed = [];
    /** @type {HTMLElement[]} */ this.rows = [];
    this.current = 0;
    // The scroll positions without a search and with one, so that clearing a search leads back.
    this.scrolled = [0, 0];
    this.isFiltered = false;
    this.heatsBasis = new Basis();
    this.listBasis = new Basis();
    this.rowsBasis = new Basis();

    this.box.addEventListener('keydown', (event) => this.onKey(event));
  }

  get currentFunction() {
    return this.box.hidden || !this.listed.length ? -1 : this.listed[this.current].fn;
  }

  noteScroll() {
    this.scrolled[Number(this.isFiltered)] = this.box.scrollTop;
  }

  // Returns the heats that have a row, or would have after a click on "more".
  list() {
    const { amounts, found, state: { sort } } = this.page;
    if (this.heatsBasis.changesTo(amounts)) this.heats = measureHeat(amounts);
    if (this.listBasis.changesTo(amounts, found, sort)) {
      const was = this.listed[this.current];
      this.distant = -1;
      /** @param {Heat} heat */
      const rank = ({ self, total, loads }) =>
        sort === 'loads' ? loads : Math.abs((sort === 'self' ? self : total).change);
      this.listed = this.heats.filter(({ fn, state }) => !found || found.functions[fn] || found.functions[state])
        .sort((a, b) => rank(b) - rank(a) || b.total.all - a.total.all);
      this.current = Math.max(0, this.listed.slice(0, this.limit).findIndex(({ fn, state }) =>
        was && fn === was.fn && state === was.state));
    }
    return this.listed;
  }

  show() {
    const { colours, found } = this.page;
    if (this.rowsBasis.changesTo(this.list(), colours)) this.fill();
    this.isFiltered = Boolean(found);
    this.box.scrollTop = this.scrolled[Number(this.isFiltered)];
  }

  fill() {
    const { listed, page: { amounts, profile } } = this;
    const columns = pairOfColumns(amounts, 'Self', 'Total');
    if (profile.timed) columns.push({ heading: 'Loads', className: 'number share' });
    const hasPlaces = this.heats.some(({ fn }) => profile.place(fn));
    const head = make('tr', '', ...columns.map((column) => this.makeHeading(column)), make('th', '', 'Function'));
    if (hasPlaces) head.append(make('th', 'place', 'In'));

    const body = make('tbody', '');
    this.rows = listed.slice(0, this.limit)
      .map((heat, i) => body.appendChild(this.makeRow(heat, i, columns, hasPlaces)));
    if (this.distant >= this.limit) {
      this.rows[this.distant] = this.makeRow(listed[this.distant], this.distant, columns, hasPlaces);
      const gap = make('tr', '', ...columns.map(() => make('td', '')), make('td', 'faint', '…'));
      body.append(...this.distant > this.limit ? [gap] : [], this.rows[this.distant]);
    }
    this.box.replaceChildren(make('table', '', make('thead', '', head), body));
    this.select(this.current);
    if (listed.length <= this.limit) return;
    this.box.append(makeButton('', `${countText(listed.length - this.limit)} more`, () => {
      this.reveal(this.limit);
      this.box.focus();
    }));
  }

  /** @param {Column} column */
  makeHeading({ heading, className }) {
    const sort = heading.split(' ')[0].toLowerCase();
    if (!SORTS.includes(sort)) return make('th', className, heading);
    const button = makeButton('', heading, () => {
      this.page.change({ sort });
      byId(button.id).focus();
    });
    const cell = make('th', className, button);
    button.id = `sort-${sort}`;
    if (sort === this.page.state.sort) cell.setAttribute('aria-sort', 'descending');
    return cell;
  }

  /**
   * @param {Heat} heat
   * @param {number} index
   * @param {Column[]} columns
   * @param {boolean} hasPlace
   */
  makeRow({ fn, state, self, total, loads, type, isApproximate }, index, columns, hasPlace) {
    const { page, page: { amounts, profile } } = this;
    const cells = [...amounts.cells(self), ...amounts.cells(total), loads ? countText(loads) : ''];
    const name = make('td', 'name', swatch(page.colourOf(type, page.state.sort === 'total' ? total : self)),
      ...rowLabel(profile.labels[fn], isApproximate));
    if (state >= 0) name.append('  ', make('span', 'faint', profile.labels[state]));
    const row = make('tr', '', ...columns.map(({ className }, i) => make('td', className, cells[i])), name);
    if (hasPlace) row.append(make('td', 'faint', profile.place(fn)));

    row.id = `function-${index}`;
    row.addEventListener('click', ({ detail }) => {
      if (detail > 1 || hasMarkedText(row)) return;
      this.select(index);
      page.select(fn);
    });
    return row;
  }

  /** @param {number} index */
  select(index) {
    if (!this.rows[index]) return;
    this.rows[this.current]?.classList.remove('current');
    this.rows[index].classList.add('current');
    this.box.setAttribute('aria-activedescendant', this.rows[index].id);
    this.current = index;
  }

  /**
   * Makes a row the current one, and shows it.
   * @param {number} index
   */
  reveal(index) {
    if (!this.listed[index]) return;
    if (!this.rows[index] || index === this.limit) {
      if (index < 2 * this.limit) this.limit *= 2;
      else this.distant = index;
      this.current = index;
      this.fill();
    }
    this.select(index);
    scrollToRow(this.box, this.rows[index]);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, target } = event;
    if (hasModifier(event) || target !== this.box) return;
    if (key === 'ArrowUp' || key === 'ArrowDown') this.reveal(this.current + (key === 'ArrowUp' ? -1 : 1));
    else if (key === 'Enter') this.page.select(this.currentFunction);
    else return;
    event.preventDefault();
  }
}
