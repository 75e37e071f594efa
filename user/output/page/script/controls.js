// SPDX-License-Identifier: GPL-2.0-only
// The buttons and lists that choose what the views show, and the search field.
'use strict';

/** @type {[string, 'reverse' | 'icicle' | 'own' | 'perThread' | 'pools' | 'byWeight'][]} element and state */
const SWITCHES = [
  ['reverse', 'reverse'],
  ['icicle', 'icicle'],
  ['own', 'own'],
  ['per-thread', 'perThread'],
  ['pools', 'pools'],
  ['by-weight', 'byWeight'],
];

/**
 * The events that have samples, and the one that the page opens with.
 * @param {Profile} profile
 */
function listedEvents({ head, traceEvent }) {
  return head.events.flatMap((_, event) => event === head.options.event || traceEvent.includes(event) ? [event] : []);
}

class Controls {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.search = findAs('search', HTMLInputElement);
    this.event = findAs('event', HTMLSelectElement);
    this.process = findAs('process', HTMLSelectElement);
    this.thread = findAs('thread', HTMLSelectElement);
    this.sampled = page.profile.stacks.threadNodes.flatMap((node, thread) => node < 0 ? [] : [thread]);
    this.threadsBasis = new Basis();

    this.addButtons();
    this.addLists();
    this.search.addEventListener('input', () => page.change({ search: this.search.value }, 'search'));
    // A click with the mouse leaves the keys to the view.
    addEventListener('click', ({ target, detail }) => {
      if (detail && target instanceof HTMLButtonElement && !page.panel.hasFocus) page.focusView();
    });
  }

  addButtons() {
    const { page, page: { profile } } = this;
    /** @type {(id: string, action: () => void) => void} */
    const onClick = (id, action) => byId(id).addEventListener('click', action);
    for (const [id, name] of SWITCHES) {
      // Threads and Pools exclude each other.
      const others = name === 'perThread' || name === 'pools' ? { perThread: false, pools: false } : {};
      onClick(id, () => page.change({ ...others, [name]: !page.state[name] }));
    }
    for (const view of VIEWS) {
      onClick(`show-${view}`, () => {
        page.change({ view });
        page.focusView();
      });
    }
    onClick('previous', () => page.visitMatch(-1));
    onClick('next', () => page.visitMatch(1));
    onClick('unzoom', () => page.zoomAlong([], false));
    onClick('theme', () => page.change({ theme: isDark(page.state.theme) ? 'light' : 'dark' }));
    byId('per-thread').hidden = byId('pools').hidden = !profile.threaded;
    byId('by-weight').hidden = !profile.head.period;
    byId('own').hidden = !profile.head.options.own && !profile.traceLayer.some(Boolean);
  }

  addLists() {
    const { page, event, process, thread, page: { profile, profile: { head, threaded } } } = this;
    for (const i of listedEvents(profile)) event.add(new Option(head.events[i].name, String(i)));
    event.hidden = event.length === 1 && head.events[head.options.event].isPlain;
    event.addEventListener('change', () =>
      page.change({ event: Number(event.value), byWeight: head.events[Number(event.value)].isUneven }));

    const names = new Map(this.sampled.map((i) => [head.threads[i].pid, head.threads[i].process]));
    process.add(new Option('All processes', '-1'));
    for (const [pid, name] of names) process.add(new Option(`${name} (${pid})`, String(pid)));
    process.hidden = !threaded || names.size < 2;
    process.addEventListener('change', () => page.change({ pid: Number(process.value), thread: -1 }));

    thread.hidden = !threaded || this.sampled.length < 2;
    thread.addEventListener('change', () => page.change({ thread: Number(thread.value) }));
  }

  listThreads() {
    const { state, profile: { head } } = this.page;
    this.thread.replaceChildren(new Option('All threads', '-1'));
    for (const i of this.sampled) {
      const { name, pid, tid } = head.threads[i];
      if (state.pid < 0 || pid === state.pid) this.thread.add(new Option(`${name} (${tid})`, String(i)));
    }
  }

  show() {
    const { state, profile: { head } } = this.page;
    /** @type {(id: string, on: boolean) => void} */
    const enable = (id, on) => {
      findAs(id, HTMLButtonElement).disabled = !on;
    };
    for (const [id, name] of SWITCHES) byId(id).setAttribute('aria-pressed', String(state[name]));
    for (const view of VIEWS) byId(`show-${view}`).setAttribute('aria-pressed', String(state.view === view));
    byId('by-weight').textContent = unitOf(head, state.event, true).title;
    for (const id of ['reverse', 'per-thread', 'pools']) enable(id, state.view !== 'table');
    enable('icicle', state.view === 'flame');

    if (this.search.value !== state.search) this.search.value = state.search;
    if (this.threadsBasis.changesTo(state.pid)) this.listThreads();
    this.event.value = String(state.event);
    this.process.value = String(state.pid);
    this.thread.value = String(state.thread);
  }
}
