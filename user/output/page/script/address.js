// SPDX-License-Identifier: GPL-2.0-only
// Keeps the state after the # of the address, so that reloading, Back and links work. Only what
// differs from the opening state is written.
'use strict';

// Browsers refuse new addresses for up to ten seconds if a page sets hundreds in a row.
const ADDRESS_RETRY_MS = 1000;
const ADDRESS_RETRIES = 12;

/**
 * How a member of the state is written in the address. read() returns undefined for a text that
 * means nothing in this profile.
 * @typedef {{name: string, write: (value: any) => string, read: (text: string) => unknown}} Parameter
 */

/**
 * FNV-1a.
 * @param {string} text
 * @param {number} [hash] that of the texts before this one
 */
function hashOf(text, hash = 0x811c9dc5) {
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x1000193);
  return hash;
}

// Short keys for functions or threads. A key is a hash of the name, so it means the same in a page
// of another recording, where a number would silently mean something else. Those that share a hash
// are numbered, as in "key-1".
class Keys {
  /**
   * @param {number} count
   * @param {(number: number) => number} hash is not called until a key is needed
   */
  constructor(count, hash) {
    this.compute = () => new Uint32Array(count).map((_, number) => hash(number));
    /** @type {Uint32Array | null} */
    this.computed = null;
  }

  /**
   * Returns all the numbers that have a hash.
   * @param {number} hash
   */
  sharing(hash) {
    const { hashes } = this;
    const numbers = [];
    for (let at = -1; (at = hashes.indexOf(hash, at + 1)) >= 0;) numbers.push(at);
    return numbers;
  }

  get hashes() {
    return this.computed = this.computed || this.compute();
  }

  /** @param {number} number */
  keyOf(number) {
    const nth = this.sharing(this.hashes[number]).indexOf(number);
    return this.hashes[number].toString(36) + (nth ? `-${nth}` : '');
  }

  /**
   * @param {string} key
   * @returns {number | undefined}
   */
  numberOf(key) {
    const [, hash = '', nth = '0'] = /^([0-9a-z]+)(?:-(\d+))?$/.exec(key) || [];
    return this.sharing(parseInt(hash, 36))[Number(nth)];
  }
}

/**
 * @param {string} name
 * @param {[string, unknown][]} choices each text with its value
 * @returns {Parameter}
 */
function choiceParameter(name, choices) {
  const texts = new Map(choices.map(([text, value]) => [value, text]));
  const values = new Map(choices);
  return { name, write: (value) => texts.get(value) || '', read: (text) => values.get(text) };
}

/**
 * Seconds, as in "0.25_1". An open end is left out.
 * @param {string} name
 * @param {(range: [number, number]) => boolean} accepts
 * @returns {Parameter}
 */
function rangeParameter(name, accepts) {
  return {
    name,
    write: (/** @type {number[]} */ range) => range.map((time) => isFinite(time) ? time / 1e6 : '').join('_'),
    read: (text) => {
      const ends = text.split('_').map((end, i) => end ? Math.round(Number(end) * 1e6) : [-Infinity, Infinity][i]);
      return ends.length === 2 && !ends.some(isNaN) && accepts([ends[0], ends[1]]) ? ends : undefined;
    },
  };
}

/**
 * Keys with dots between them. A recursion is written once, as in "key*20".
 * @param {Keys} keys
 * @param {number} longest
 * @returns {Parameter}
 */
function pathParameter(keys, longest) {
  return {
    name: 'zoom',
    write: (/** @type {number[]} */ path) => path.flatMap((fn, i) => {
      if (fn === path[i - 1]) return [];
      let count = 1;
      while (path[i + count] === fn) count++;
      return keys.keyOf(fn) + (count > 1 ? `*${count}` : '');
    }).join('.'),
    read: (text) => {
      const path = [];
      for (const part of text.split('.')) {
        const [, key = '', count = '1'] = /^([^*]+)(?:\*(\d+))?$/.exec(part) || [];
        const fn = keys.numberOf(key);
        if (fn === undefined || path.length + Number(count) > longest) return undefined;
        for (let left = Number(count); left; left--) path.push(fn);
      }
      return path;
    },
  };
}

/**
 * @param {Profile} profile
 * @returns {Record<keyof State, Parameter>}
 */
function listParameters(profile) {
  const { head, labels, timed, threaded, stacks } = profile;
  const functions = new Keys(labels.length, (fn) => hashOf(profile.place(fn), hashOf(labels[fn])));
  const threads = new Keys(head.threads.length, (thread) => {
    const { pid, tid, name } = head.threads[thread];
    return hashOf(`${pid} ${tid} ${name}`);
  });
  /** @type {(name: string, isOffered?: boolean) => Parameter} */
  const flag = (name, isOffered = true) => choiceParameter(name, isOffered ? [['0', false], ['1', true]] : []);
  /** @type {(name: string, words: string[]) => Parameter} */
  const word = (name, words) => choiceParameter(name, words.map((text) => [text, text]));
  /** @type {(name: string, keys: Keys, accepts: (number: number) => boolean) => Parameter} */
  const keyed = (name, keys, accepts) => ({
    name,
    write: (number) => keys.keyOf(number),
    read: (text) => [keys.numberOf(text)].find((number) => number !== undefined && accepts(number)),
  });
  /** @param {number} thread */
  const isListed = (thread) => threaded && stacks.threadNodes[thread] >= 0;

  return {
    view: word('view', VIEWS),
    event: choiceParameter('event', listedEvents(profile).map((event) => [head.events[event].name, event])),
    byWeight: flag('weights', head.period > 0),
    reverse: flag('reverse'),
    icicle: flag('icicle'),
    perThread: flag('threads', threaded),
    pools: flag('pools', threaded),
    own: flag('own'),
    pid: choiceParameter('pid', head.threads.filter((_, i) => isListed(i)).map(({ pid }) => [String(pid), pid])),
    thread: keyed('thread', threads, isListed),
    range: rangeParameter('range', () => timed),
    axis: rangeParameter('axis', ([from, to]) =>
      timed && from < to && from >= head.start - head.timeStep && to <= head.end + 1 + head.timeStep),
    path: pathParameter(functions, stacks.nodeFrame.length),
    search: { name: 'search', write: String, read: String },
    hit: {
      name: 'match',
      write: (hit) => String(hit + 1),
      read: (text) => /^[1-9]\d*$/.test(text) ? Number(text) - 1 : undefined,
    },
    selected: keyed('function', functions, (fn) => profile.isFunction(fn)),
    sort: word('sort', SORTS.filter((sort) => timed || sort !== 'loads')),
    theme: word('theme', ['light', 'dark']),
  };
}

class Address {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.opening = openingState(profile.head);
    this.parameters = /** @type {[keyof State, Parameter][]} */ (Object.entries(listParameters(profile)));
    // The kind of the latest step, if the next step of that kind is to replace it.
    this.run = '';
    this.retry = 0;
  }

  // Returns the state that the address has, and a sentence if some of the address was ignored.
  read() {
    const state = { ...this.opening };
    const ignored = new Set();
    this.run = '';
    clearTimeout(this.retry);
    new URLSearchParams(location.hash.slice(1)).forEach((text, name) => {
      const [member, parameter] = this.parameters.find(([, other]) => other.name === name) || [];
      const value = parameter && parameter.read(text);
      if (member && value !== undefined) Object.assign(state, { [member]: value });
      else ignored.add(cutTo(name, 20));
    });
    if (state.pid >= 0 && state.thread >= 0 && this.profile.head.threads[state.thread].pid !== state.pid) {
      state.thread = -1;
      ignored.add('thread');
    }
    const names = cutTo([...ignored].join(', '), 200);
    const complaint = `The address is damaged or is from another profile, so this part of it was ignored: ${names}.`;
    return { state, complaint: ignored.size ? complaint : '' };
  }

  /**
   * Adds a step to the browser's history.
   * @param {State} state
   * @param {string} run steps in a row that have the same text here become one, unless it is empty
   */
  write(state, run) {
    const text = String(new URLSearchParams(this.parameters
      .filter(([member]) => String(state[member]) !== String(this.opening[member]))
      .map(([member, { name, write }]) => [name, write(state[member])])));
    clearTimeout(this.retry);
    if (text === location.hash.slice(1)) return;
    this.put(text, run !== '' && run === this.run, ADDRESS_RETRIES);
    this.run = run;
  }

  /**
   * @param {string} text
   * @param {boolean} replaces
   * @param {number} retries
   */
  put(text, replaces, retries) {
    const address = location.href.split('#')[0] + (text && `#${text}`);
    try {
      history[replaces ? 'replaceState' : 'pushState'](null, '', address);
    } catch {
      // Some browsers refuse with an exception, and others silently. The check below covers both.
    }
    if (location.hash.slice(1) === text) return;
    if (retries) this.retry = setTimeout(() => this.put(text, replaces, retries - 1), ADDRESS_RETRY_MS);
    else announce('The browser refuses to keep this state in the address.');
  }
}
