// SPDX-License-Identifier: GPL-2.0-only
// The keys that work in all views, and the list that explains them.
'use strict';

/**
 * Keys, the button that each presses, and what the list says. Where a button is hidden, its key
 * neither works nor is listed.
 * @type {[string, string, string][]}
 */
const KEYS = [
  ['Click, Enter', '', 'Zoom to a frame, and open its panel'],
  ['Space, p', '', 'Open the panel of the current function; p also moves there'],
  ['Arrows', '', 'Move between frames or rows, and open or close the tree'],
  ['Backspace', '', 'Zoom out one step'],
  ['Escape', '', 'Forget the search, then the zoom and the panel'],
  ['Ctrl-C', '', 'Copy the name of the current function'],
  ['/, Ctrl-F', '', 'Search; capitals count if you type any'],
  ['Down', '', 'Go from the search field to the match'],
  ['n, N', '', 'Go to the next or the previous match, widest first'],
  ['1', 'show-flame', 'Flame graph'],
  ['2', 'show-tree', 'Call tree'],
  ['3', 'show-table', 'Functions'],
  ['r', 'reverse', 'Begin at the leaves'],
  ['i', 'icicle', 'Put the root at the top'],
  ['o', 'own', "Show only the program's own code"],
  ['t', 'per-thread', 'Keep threads apart'],
  ['g', 'pools', 'Keep pools of threads apart'],
  ['w', 'by-weight', 'Add up weights, and not samples'],
  ['Drag', 'timeline', 'Select a range on the timeline; Escape cancels'],
  ['z', 'magnify', 'Magnify the range'],
  ['0', 'all-time', 'Forget the range, as a last Escape does'],
  ['d', 'theme', 'Light or dark'],
  ['?', 'help', 'This list'],
];

class Keyboard {
  /** @param {Page} page whose controls have hidden the buttons that do not apply */
  constructor(page) {
    const offered = KEYS.filter(([, id]) => !id || !byId(id).closest('[hidden]'));
    this.page = page;
    this.buttons = new Map(offered.map(([key, id]) => [key, id]));

    byId('keys').append(...offered.flatMap(([key, , text]) => [make('dt', '', key), make('dd', '', text)]));
    byId('help').addEventListener('click', () => {
      byId('help').setAttribute('aria-pressed', String(byId('keys').hidden));
      byId('keys').hidden = !byId('keys').hidden;
    });
    addEventListener('keydown', (event) => this.onKey(event));
  }

  /**
   * Undoes the smallest thing that there is to undo.
   * @param {EventTarget | null} target
   */
  onEscape(target) {
    const { page, page: { state } } = this;
    const isZoomed = state.path.length > 0 && state.view !== 'table';
    const isInField = target instanceof HTMLSelectElement || page.range.fields.some((field) => field === target);
    if (page.timeline.cancelDrag()) return;

    if (!byId('keys').hidden) byId('help').click();
    else if (isInField) page.range.show();
    else if (page.panel.hasFocus) page.select(-1);
    else if (state.search) page.change({ search: '' });
    else if (isZoomed) page.change({ path: [], selected: -1 });
    else if (state.selected >= 0) page.select(-1);
    else if (target !== page.controls.search) page.change({ range: null, axis: null });
    page.focusView();
  }

  /** @param {boolean} movesThere */
  openPanel(movesThere) {
    const { page } = this;
    const fn = page.view.currentFunction;
    if (!page.panel.hasFocus && page.profile.isFunction(fn)) page.select(fn);
    if (movesThere) page.panel.box.focus();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { page, page: { controls: { search } } } = this;
    const { key, target } = event;
    const command = event.ctrlKey || event.metaKey;
    // A list takes letters and digits too, to find an entry.
    const typing = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    const button = this.buttons.get(key);

    if (command ? key === 'f' : key === '/' && !typing) search.select();
    else if (hasModifier(event)) return;
    else if (key === 'Escape') this.onEscape(target);
    else if (key === 'Enter' && target === search) page.visitMatch(event.shiftKey ? -1 : 1);
    else if (key === 'ArrowDown' && target === search) page.focusView();
    else if (typing) return;
    else if (key === 'n' || key === 'N') page.visitMatch(key === 'n' ? 1 : -1);
    else if (key === 'p' || (key === ' ' && target === page.view.box)) this.openPanel(key === 'p');
    else if (button) byId(button).click();
    else return;
    event.preventDefault();
  }
}
