// SPDX-License-Identifier: GPL-2.0-only
// Buttons, fields and keys.
'use strict';

/** @type {[string, string, 'reverse' | 'icicle' | 'perThread' | 'byWeight'][]} element, key and state */
const SWITCHES = [
  ['reverse', 'r', 'reverse'],
  ['icicle', 'i', 'icicle'],
  ['per-thread', 't', 'perThread'],
  ['by-weight', 'w', 'byWeight'],
];
const VIEWS = ['flame', 'tree', 'table'];

class Controls {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.search = findAs('search', HTMLInputElement);
    this.from = findAs('from', HTMLInputElement);
    this.to = findAs('to', HTMLInputElement);
    this.process = findAs('process', HTMLSelectElement);
    this.thread = findAs('thread', HTMLSelectElement);
    /** @type {Map<string, HTMLElement>} the button that each key presses */
    this.keys = new Map();
    this.sampled = page.profile.threadNodes.flatMap((node, thread) => node < 0 ? [] : [thread]);
    this.listedFor = NaN;

    this.addButtons();
    this.addFields();
    this.listEvents();
    addEventListener('keydown', (event) => this.onKey(event));
    // A click with the mouse leaves the keys to the view.
    addEventListener('click', ({ target, detail }) => {
      if (detail && target instanceof HTMLButtonElement) this.focusView();
    });
    byId('time').hidden = byId('per-thread').hidden = !page.profile.timed;
    byId('by-weight').hidden = !page.profile.head.period;
  }

  /**
   * @param {string} id
   * @param {string} key
   * @param {() => void} [action]
   */
  addButton(id, key, action) {
    this.keys.set(key, byId(id));
    if (action) byId(id).addEventListener('click', action);
  }

  addButtons() {
    const { page } = this;
    for (const [id, key, name] of SWITCHES) this.addButton(id, key, () => page.change({ [name]: !page.state[name] }));
    VIEWS.forEach((view, i) => this.addButton(`show-${view}`, String(i + 1), () => {
      page.change({ view });
      this.focusView();
    }));
    this.addButton('magnify', 'z', () => page.change({ axis: this.rangeAsAxis() }));
    this.addButton('all-time', '0', () => page.change({ range: null, axis: null }));
    this.addButton('theme', 'd');
    this.addButton('help', '?', () => {
      byId('help').setAttribute('aria-pressed', String(byId('keys').hidden));
      byId('keys').hidden = !byId('keys').hidden;
    });
  }

  addFields() {
    const { page, search, from, to, process, thread } = this;
    const { head } = page.profile;
    search.addEventListener('input', () => page.change({ search: search.value }));
    process.addEventListener('change', () => page.change({ pid: Number(process.value), thread: -1 }));
    thread.addEventListener('change', () => page.change({ thread: Number(thread.value) }));
    for (const field of [from, to]) {
      field.addEventListener('change', () => page.change({
        range: from.value || to.value ? [
          from.value ? Math.round(from.valueAsNumber * 1e6) : -Infinity,
          to.value ? Math.round(to.valueAsNumber * 1e6) : Infinity,
        ] : null,
      }));
    }
    from.placeholder = (head.start / 1e6).toFixed(3);
    to.placeholder = (head.end / 1e6).toFixed(3);

    const names = new Map(this.sampled.map((i) => [head.threads[i].pid, head.threads[i].process]));
    process.add(new Option('All processes', '-1'));
    for (const [pid, name] of names) process.add(new Option(`${name} (${pid})`, String(pid)));
    process.hidden = !page.profile.timed || names.size < 2;
    thread.hidden = !page.profile.timed || this.sampled.length < 2;
  }

  listEvents() {
    const { page, page: { profile: { head: { events }, sampleEvent } } } = this;
    const list = findAs('event', HTMLSelectElement);
    const sampled = new Set(events.length > 1 ? sampleEvent : [0]).add(page.state.event);
    events.forEach(({ name }, i) => sampled.has(i) && list.add(new Option(name, String(i))));
    list.value = String(page.state.event);
    list.hidden = sampled.size === 1 && events[page.state.event].isPlain;
    list.addEventListener('change', () => {
      page.change({ event: Number(list.value), byWeight: events[Number(list.value)].isUneven });
    });
  }

  /** @returns {[number, number] | null} unless the range is empty, or is the axis already */
  rangeAsAxis() {
    const { state: { range, axis }, profile: { head } } = this.page;
    if (!range) return null;
    const [from, to] = [Math.max(range[0], head.start), Math.min(range[1], head.end + 1)];
    return from < to && String(axis) !== String([from, to]) ? [from, to] : null;
  }

  focusView() {
    byId(this.page.state.view).focus({ preventScroll: true });
  }

  listThreads() {
    const { state, profile: { head } } = this.page;
    if (this.listedFor === state.pid) return;
    this.listedFor = state.pid;
    this.thread.replaceChildren(new Option('All threads', '-1'));
    for (const i of this.sampled) {
      const { name, pid, tid } = head.threads[i];
      if (state.pid < 0 || pid === state.pid) this.thread.add(new Option(`${name} (${tid})`, String(i)));
    }
  }

  show() {
    const { state } = this.page;
    /** @type {(id: string, on: boolean) => void} */
    const enable = (id, on) => {
      findAs(id, HTMLButtonElement).disabled = !on;
    };
    for (const [id, , name] of SWITCHES) byId(id).setAttribute('aria-pressed', String(state[name]));
    for (const view of VIEWS) byId(`show-${view}`).setAttribute('aria-pressed', String(state.view === view));
    byId('by-weight').textContent = this.page.profile.head.events[state.event].isTime ? 'Time' : 'Events';
    enable('reverse', state.view !== 'table');
    enable('per-thread', state.view !== 'table');
    enable('icicle', state.view === 'flame');
    enable('magnify', this.rangeAsAxis() !== null);
    enable('all-time', state.range !== null || state.axis !== null);

    [this.from, this.to].forEach((field, i) => {
      const text = state.range && isFinite(state.range[i]) ? String(state.range[i] / 1e6) : '';
      if (field.value !== text) field.value = text;
    });
    if (this.search.value !== state.search) this.search.value = state.search;
    this.listThreads();
  }

  forget() {
    const { page } = this;
    if (!byId('keys').hidden) byId('help').click();
    else if (page.state.search) page.change({ search: '' });
    else if (page.zoomed.parent) page.change({ path: [] });
    else page.change({ range: null, axis: null });
    this.focusView();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, target } = event;
    const command = event.ctrlKey || event.metaKey;
    const typing = target instanceof HTMLInputElement;
    const button = this.keys.get(key);

    if (command ? key === 'f' : key === '/' && !typing) this.search.select();
    else if (command || event.altKey) return;
    else if (key === 'Escape') this.forget();
    else if (key === 'Enter' && target === this.search) this.page.visitMatch(event.shiftKey ? -1 : 1);
    else if (typing) return;
    else if (key === 'n' || key === 'N') this.page.visitMatch(key === 'n' ? 1 : -1);
    else if (button && !button.hidden) button.click();
    else return;
    event.preventDefault();
  }
}
