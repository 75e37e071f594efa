// SPDX-License-Identifier: GPL-2.0-only
// Shows what ../jit.c wrote: why the JIT code is slow. The writer has worked that out for all of the
// profile's time, so only the split by kind of code follows the user's range.
'use strict';

/**
 * @typedef {{fn: number, pid: number, share: string, headline: string, evidence: string[]}} Finding
 * @typedef {object} Jit
 * @property {string[]} kinds
 * @property {{name: string, pid: number, facts: Facts, hasPauses: boolean, hasDeopts: boolean}[]} processes
 * @property {{fn: number, pid: number, time: string, tier: string, size: number, samples: number,
 *   end: string}[]} compilations
 * @property {Finding[]} findings
 * @property {boolean} hasSearched for findings
 * @property {{labels: string[], heading: string, body: string}[] | null} listings null without --embed-code
 */

const PROCESSES_SHOWN = 5;

/** @param {Facts} facts */
function makeFacts(facts) {
  return make('dl', '', ...facts.flatMap(([term, text]) => text ? [make('dt', '', term), make('dd', '', text)] : []));
}

/**
 * @param {Finding} finding
 * @param {Node | string} headline
 */
function makeFinding({ share, evidence }, headline) {
  return make('div', 'finding', make('b', '', `${share}  `, headline), ...evidence.map((text) => make('p', '', text)));
}

/** @param {Page} page */
function showJit(page) {
  const { amounts, colours, profile: { traceKind, samples, head: { jit } } } = page;
  byId('jit').hidden = !hasKinds(amounts);
  if (!hasKinds(amounts)) return;

  const sums = jit.kinds.map(() => 0);
  amounts.selected.forEach((isSelected, trace) => {
    if (isSelected && !samples.isWait[trace]) sums[traceKind[trace]] += amounts.byTrace[trace];
  });
  const all = sums.reduce((a, b) => a + b, 0);
  const findings = jit.findings.filter(({ pid }) => amounts.pids.has(pid));
  byId('kinds').replaceChildren(
    make('b', '', findings.length ? countOf(findings.length, 'finding') : jit.hasSearched ? 'No findings' : 'Time'),
    ...KIND_ORDER.filter((kind) => sums[kind]).map((kind) =>
      make('span', '', swatch(colours.types[KIND_TYPES[kind]]), `${jit.kinds[kind]} ${shareText(sums[kind], all)}`)));
  byId('jit-details').replaceChildren(
    ...findings.map((finding) =>
      makeFinding(finding, makeButton('link', finding.headline, () => page.select(finding.fn)))),
    ...jit.processes.filter(({ pid }) => amounts.pids.has(pid)).slice(0, PROCESSES_SHOWN)
      .flatMap(({ name, facts }) => [make('h3', '', `${name}, over all its time`), makeFacts(facts)]));
}

/**
 * @param {Amounts} amounts
 * @param {number} selected
 */
function makeFindingsOf({ pids, profile }, selected) {
  return profile.head.jit.findings.filter(({ fn, pid }) => fn === selected && pids.has(pid))
    .map((finding) => makeFinding(finding, finding.headline));
}

/**
 * @param {Amounts} amounts
 * @param {number} selected
 * @param {Map<string, number>} limits
 */
function makeCompilations({ pids, profile }, selected, limits) {
  const rows = profile.head.jit.compilations.filter(({ fn, pid }) => fn === selected && pids.has(pid))
    .map(({ time, tier, size, samples, end }) => ({
      rank: samples,
      cells: [time, countText(size), countText(samples)],
      content: () => [tier, ...remarkOn(end)],
    }));
  return makeList('compilations', 'Compilations, over all its time',
    ['Loaded', 'bytes', 'samples'].map((heading) => ({ heading, className: 'share' })), rows, limits);
}

/**
 * A listing is long, and is laid out only once it is opened.
 * @param {Profile} profile
 * @param {number} selected
 */
function makeListings({ head: { jit: { listings } }, labels }, selected) {
  return (listings || []).filter((listing) => listing.labels.includes(labels[selected])).map(({ heading, body }) => {
    const code = make('pre', '');
    const details = make('details', 'listing', make('summary', '', heading), code);
    details.addEventListener('toggle', () => code.append(...body.split('\n').map((line) =>
      make('div', /^ *<?[\d.]+%/.test(line) ? 'hot' : /^ *;/.test(line) ? 'faint' : '', line))), { once: true });
    return details;
  });
}
