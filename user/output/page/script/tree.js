// SPDX-License-Identifier: GPL-2.0-only
// The call tree: a row for each call whose callers are open.
'use strict';

const TREE_CHILDREN = 100;
const TREE_OPENED_MAX = 200;
const TREE_INDENT = 12;

/** @typedef {{call: Call, isMore: boolean, element: HTMLElement}} TreeRow */

class Tree {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.box = byId('tree');
    /** @type {Map<Call, number>} how many children each open call shows */
    this.open = new Map();
    /** @type {TreeRow[]} */
    this.rows = [];
    this.current = 0;
    /** @type {unknown[]} what the rows were opened for */
    this.basis = [];

    this.box.addEventListener('keydown', (event) => this.onKey(event));
    this.box.addEventListener('mouseleave', hideTip);
  }

  show() {
    const { zoomed, found, graph } = this.page;
    if (this.basis[0] !== zoomed || this.basis[1] !== found) {
      this.basis = [zoomed, found];
      this.open.clear();
      this.current = 0;
      this.openHotPath(zoomed);
      for (const call of found ? graph.matches(found, TIP_ITEMS).slice(0, TIP_ITEMS) : []) this.reveal(call);
    }
    this.fill();
  }

  /** @param {Call} call */
  childrenOf(call) {
    return [...this.page.graph.expand(call)].sort((a, b) => b.total.all - a.total.all);
  }

  /**
   * Opens calls for as long as one child has most of its parent's total.
   * @param {Call} call
   */
  openHotPath(call) {
    for (let left = TREE_OPENED_MAX; left; left--) {
      const [widest] = this.childrenOf(call);
      this.open.set(call, TREE_CHILDREN);
      if (!widest || widest.total.all <= call.total.all / 2) return;
      call = widest;
    }
  }

  /** @param {Call} call */
  reveal(call) {
    if (call.level > this.page.zoomed.level + TREE_OPENED_MAX) return;
    for (; call.parent; call = call.parent) {
      const needed = this.childrenOf(call.parent).indexOf(call) + 1;
      this.open.set(call.parent, Math.max(needed, this.open.get(call.parent) || TREE_CHILDREN));
    }
  }

  fill() {
    const { amounts, zoomed } = this.page;
    const headings = [...amounts.headings('Total'), ...amounts.headings('Self')];
    const all = document.createDocumentFragment();
    all.append(make('div', 'row heading', ...headings.map((text) => make('span', 'number', text))));

    this.rows = [];
    const waiting = [{ call: zoomed, isMore: false }];
    for (let next; (next = waiting.pop());) {
      const { call, isMore } = next;
      const shown = this.open.get(call) || 0;
      const element = this.makeRow(call, isMore, this.rows.length);
      this.rows.push({ call, isMore, element });
      all.append(element);
      if (isMore || !shown) continue;

      const children = this.childrenOf(call);
      if (children.length > shown) waiting.push({ call, isMore: true });
      for (const child of children.slice(0, shown).reverse()) waiting.push({ call: child, isMore: false });
    }
    this.box.replaceChildren(all);
    this.select(this.current);
  }

  /**
   * @param {Call} call
   * @param {boolean} isMore it stands for the children that are not shown
   * @param {number} index
   */
  makeRow(call, isMore, index) {
    const { amounts, graph, colours, profile, found, zoomed } = this.page;
    const { length } = graph.expand(call);
    const shown = this.open.get(call) || 0;
    const cells = [...amounts.cells(call.total), ...amounts.cells(graph.self(call))];
    const depth = call.level - zoomed.level + Number(isMore);
    const name = isMore ? make('span', 'faint', `${countText(length - shown)} more`) : make('span', '',
      make('span', 'twist', length ? '▸▾'[Number(shown > 0)] : ''),
      swatch(colours.of(profile, call.type, call.total)),
      make('span', found && found.functions[call.fn] ? 'name match' : 'name',
        (call.isApproximate ? APPROXIMATE_MARK : '') + graph.label(call)));
    name.style.paddingLeft = `${depth * TREE_INDENT}px`;

    const row = make('div', 'row', ...cells.map((text) => make('span', 'number', isMore ? '' : text)), name);
    row.id = `row-${index}`;
    row.setAttribute('role', 'treeitem');
    row.setAttribute('aria-level', String(depth + 1));
    if (length && !isMore) row.setAttribute('aria-expanded', String(shown > 0));
    row.addEventListener('click', () => this.toggle(index));
    name.addEventListener('mousemove', (event) => showTip(event, graph.label(call), callFacts(graph, call)));
    name.addEventListener('mouseleave', hideTip);
    return row;
  }

  /** @param {number} index */
  toggle(index) {
    const { call, isMore } = this.rows[index];
    if (isMore) this.open.set(call, (this.open.get(call) || 0) + TREE_CHILDREN);
    else if (!this.open.delete(call)) this.openHotPath(call);
    this.current = index;
    this.fill();
  }

  /** @param {number} index */
  select(index) {
    if (!this.rows[index]) return;
    this.rows[this.current].element.classList.remove('current');
    this.rows[index].element.classList.add('current');
    this.box.setAttribute('aria-activedescendant', this.rows[index].element.id);
    this.current = index;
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
      Enter: () => isMore ? this.toggle(current) : page.zoomTo(call),
      Backspace: () => page.zoomTo(page.zoomed.parent || page.zoomed),
    };
    if (event.altKey || event.ctrlKey || event.metaKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
    this.rows[this.current].element.scrollIntoView({ block: 'nearest' });
  }
}
