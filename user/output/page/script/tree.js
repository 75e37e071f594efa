// SPDX-License-Identifier: GPL-2.0-only
// The call tree: a row for each call whose callers are open.
'use strict';

const TREE_CHILDREN = 100;
const TREE_OPENED_MAX = 200;
const TREE_INDENT = 12;
// Indentation takes at most this share of the room that the numbers leave.
const TREE_INDENT_SHARE = 0.4;

/** @typedef {{call: Call, isMore: boolean, depth: number, element: HTMLElement}} TreeRow */

// What the user has opened at a place in the tree. It outlasts the calls, which are made anew for
// each range, thread and event.
class Fold {
  constructor() {
    this.shown = 0; // how many children
    this.distant = -1; // the function of a child far beyond those, which is shown by itself
    /** @type {Map<number, Fold>} by function */
    this.children = new Map();
  }
}

class Tree {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.box = byId('tree');
    this.rootFold = new Fold();
    /** @type {WeakMap<Call, Fold>} */
    this.folds = new WeakMap();
    /** @type {TreeRow[]} */
    this.rows = [];
    this.current = 0;
    this.scroll = new ZoomScroll();
    this.shapeBasis = new Basis();
    this.rowsBasis = new Basis();
    /** @type {Call | null} the row of the latest click, if that was in the tree */
    this.clicked = null;

    this.indent(0, TREE_INDENT);
    this.box.addEventListener('keydown', (event) => this.onKey(event));
    this.box.addEventListener('mouseleave', hideTip);
    this.box.addEventListener('scroll', () => {
      hideTip();
      this.box.classList.toggle('sideways', this.box.scrollLeft > 0);
      this.fitIndents();
    });
    // The first click of a double click opens the panel, which may then lie under the mouse.
    addEventListener('click', (event) => {
      const call = event.detail === 2 && this.clicked;
      this.clicked = null;
      if (!call) return;
      event.stopPropagation();
      /** @type {Selection} */ (getSelection()).removeAllRanges();
      page.zoomTo(call, true);
      this.box.focus();
    }, true);
  }

  get currentFunction() {
    return this.rows.length ? this.rows[this.current].call.fn : -1;
  }

  noteScroll() {
    this.scroll.position = this.box.scrollTop;
  }

  show() {
    const { zoomed, wanted, found, colours, state } = this.page;
    if (this.shapeBasis.changesTo(shapeOf(state))) {
      this.rootFold = new Fold();
      this.folds = new WeakMap();
    }
    if (this.scroll.follow(this.foldOf(zoomed), zoomed === wanted, 0)) {
      this.rows = [];
      if (!this.foldOf(zoomed).shown) this.openHotPath(zoomed);
    }
    if (this.rowsBasis.changesTo(zoomed, found, colours)) this.fill();
    this.box.scrollTop = this.scroll.position;
    this.fitIndents();
  }

  /** @param {Call} call */
  foldOf(call) {
    const unknown = [];
    for (; call.parent && !this.folds.has(call); call = call.parent) unknown.push(call);
    let fold = this.folds.get(call) || this.rootFold;
    for (const next of unknown.reverse()) {
      const child = fold.children.get(next.fn) || new Fold();
      fold.children.set(next.fn, child);
      this.folds.set(next, fold = child);
    }
    return fold;
  }

  /**
   * The heaviest come first or, in a comparison, those that changed most.
   * @param {Call} call
   */
  childrenOf(call) {
    return [...this.page.graph.expand(call)].sort((a, b) =>
      Math.abs(b.total.change) - Math.abs(a.total.change) || b.total.all - a.total.all);
  }

  /**
   * Opens calls for as long as the first child has most of its parent's total or change.
   * @param {Call} call
   */
  openHotPath(call) {
    for (let left = TREE_OPENED_MAX; left; left--) {
      const [first] = this.childrenOf(call);
      this.foldOf(call).shown = Math.max(this.foldOf(call).shown, TREE_CHILDREN);
      if (!first) return;
      const [part, whole] = [first.total, call.total];
      if (part.all <= whole.all / 2 && Math.abs(part.change) <= Math.abs(whole.change) / 2) return;
      call = first;
    }
  }

  /**
   * Returns the zoom nearest to the user's in which a call has a row.
   * @param {Call} call
   * @param {Call} wanted
   */
  zoomFor(call, wanted) {
    return call.ancestorAt(Math.max(call.commonAncestor(wanted).level, call.level - TREE_OPENED_MAX));
  }

  rowsInSight() {
    const { box, rows } = this;
    if (!rows.length) return [];
    // The heading covers a row's height at the top.
    const { height } = rows[0].element.getBoundingClientRect();
    return rows.slice(Math.ceil(box.scrollTop / height), Math.floor((box.scrollTop + box.clientHeight) / height) - 1);
  }

  callsInSight() {
    return this.rowsInSight().filter(({ isMore }) => !isMore).map(({ call }) => call);
  }

  // In a deep tree, moves the rows to the left, and narrows the steps, until all in sight fit.
  fitIndents() {
    const depths = this.rowsInSight().map(({ depth }) => depth);
    const cells = this.box.querySelector('.cells');
    if (!depths.length || !cells) return;
    const room = Math.max(0, this.box.clientWidth - cells.clientWidth) * TREE_INDENT_SHARE;
    const deepest = Math.max(...depths);
    const shift = Math.max(0, Math.min(...depths, deepest - Math.floor(room / TREE_INDENT)));
    this.indent(shift, Math.min(TREE_INDENT, room / Math.max(1, deepest - shift)));
  }

  /**
   * @param {number} shift the depth that has no indentation
   * @param {number} step in pixels, for each further level
   */
  indent(shift, step) {
    this.box.style.setProperty('--shift', String(shift));
    this.box.style.setProperty('--step', `${step}px`);
  }

  /**
   * Opens the way to a call, and makes its row the current one.
   * @param {Call} call
   */
  reveal(call) {
    const indexOfCall = () => this.rows.findIndex((row) => row.call === call);
    if (indexOfCall() < 0) {
      for (let child = call; child.parent && child !== this.page.zoomed; child = child.parent) {
        const fold = this.foldOf(child.parent);
        const index = this.childrenOf(child.parent).indexOf(child);
        fold.shown = Math.max(fold.shown, TREE_CHILDREN);
        if (index < fold.shown + TREE_CHILDREN) fold.shown = Math.max(fold.shown, index + 1);
        else fold.distant = child.fn;
      }
      this.fill();
    }
    this.moveTo(indexOfCall());
  }

  fill() {
    const { amounts, zoomed } = this.page;
    const columns = pairOfColumns(amounts, 'Total', 'Self');
    const was = this.rows.length ? this.foldOf(this.rows[this.current].call) : null;
    const all = document.createDocumentFragment();
    all.append(make('div', 'row heading', make('span', 'cells',
      ...columns.map(({ heading, className }) => make('span', className, heading)), make('span', 'zoom'))));

    this.rows = [];
    const waiting = [{ call: zoomed, isMore: false }];
    for (let next; (next = waiting.pop());) {
      const { call, isMore } = next;
      const { shown, distant } = this.foldOf(call);
      const depth = call.level - zoomed.level + Number(isMore);
      const element = this.makeRow(call, isMore, depth, columns);
      this.rows.push({ call, isMore, depth, element });
      all.append(element);
      if (isMore || !shown) continue;

      const children = this.childrenOf(call);
      const apart = children.slice(shown).find(({ fn }) => fn === distant);
      if (apart) waiting.push({ call: apart, isMore: false });
      if (children.length > shown) waiting.push({ call, isMore: true });
      for (const child of children.slice(0, shown).reverse()) waiting.push({ call: child, isMore: false });
    }
    this.box.replaceChildren(all);
    this.current = 0;
    this.select(Math.max(0, this.rows.findIndex(({ call }) => this.foldOf(call) === was)));
  }

  /**
   * Makes the row that comes after those that there are.
   * @param {Call} call
   * @param {boolean} isMore it stands for the children that are not shown
   * @param {number} depth
   * @param {Column[]} columns
   */
  makeRow(call, isMore, depth, columns) {
    const { page, page: { amounts, graph, found }, rows: { length: index } } = this;
    const { length } = graph.expand(call);
    const { shown } = this.foldOf(call);
    const cells = [...amounts.cells(call.total), ...amounts.cells(graph.self(call))];
    const twist = make('span', 'twist', length ? '▸▾'[Number(shown > 0)] : '');
    const zoom = make('span', 'zoom', isMore ? '' : '⊕');
    const name = isMore ? make('span', 'call faint', `${countText(length - shown)} more`) : make('span', 'call',
      twist,
      swatch(page.colourOf(call.type, call.total)),
      make('span', found && found.functions[call.fn] ? 'name match' : 'name',
        ...rowLabel(graph.label(call), call.isApproximate)));
    name.style.setProperty('--depth', String(depth));
    zoom.title = 'Zoom (double click, or Enter)';

    const row = make('div', 'row', make('span', 'cells',
      ...cells.map((text, i) => make('span', columns[i].className, isMore ? '' : text)), zoom), name);
    row.id = `row-${index}`;
    row.setAttribute('role', 'treeitem');
    row.setAttribute('aria-level', String(depth + 1));
    if (length && !isMore) row.setAttribute('aria-expanded', String(shown > 0));
    row.addEventListener('click', ({ target, detail }) => {
      if (isMore || (length && target === twist)) {
        this.toggle(index);
      } else if (target === zoom) {
        if (detail < 2) page.zoomTo(call, false);
      } else if (detail < 2 && !hasMarkedText(row)) {
        this.select(index);
        this.clicked = call;
        page.select(call.fn);
      }
    });
    name.addEventListener('mousemove', (event) => showTip(event, graph.label(call), callFacts(graph, call)));
    name.addEventListener('mouseleave', hideTip);
    return row;
  }

  /** @param {number} index */
  toggle(index) {
    const { call, isMore } = this.rows[index];
    const fold = this.foldOf(call);
    if (isMore) fold.shown += TREE_CHILDREN;
    else if (fold.shown) fold.shown = 0;
    else this.openHotPath(call);
    hideTip();
    this.fill();
    this.select(index);
    this.fitIndents();
  }

  /** @param {number} index */
  select(index) {
    if (!this.rows[index]) return;
    this.rows[this.current].element.classList.remove('current');
    this.rows[index].element.classList.add('current');
    this.box.setAttribute('aria-activedescendant', this.rows[index].element.id);
    this.current = index;
  }

  /** @param {number} index */
  moveTo(index) {
    this.select(index);
    scrollToRow(this.box, this.rows[this.current].element);
    this.fitIndents();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { page, current } = this;
    const { call, isMore, element } = this.rows[current];
    const expanded = element.getAttribute('aria-expanded');
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.select(current - 1),
      ArrowDown: () => this.select(current + 1),
      ArrowRight: () => isMore || expanded === 'false' ? this.toggle(current) : this.select(current + 1),
      ArrowLeft: () => expanded === 'true' ? this.toggle(current) :
        this.select(this.rows.findIndex((row) => row.call === (isMore ? call : call.parent))),
      Enter: () => isMore ? this.toggle(current) : page.zoomTo(call, true),
      Backspace: () => page.zoomTo(page.zoomed.parent || page.zoomed, false),
    };
    if (hasModifier(event) || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
    this.moveTo(this.current);
  }
}
