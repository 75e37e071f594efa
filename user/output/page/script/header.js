// SPDX-License-Identifier: GPL-2.0-only
// The words and numbers around the views.
'use strict';

/**
 * Counts the samples of one event only, since those of different events mean different things.
 * @param {Profile} profile
 * @param {number} event
 */
function showAbout({ head, timed, stacks: { nodeThread, traceNode }, traceEvent, samples }, event) {
  const counts = head.threads.map(() => 0);
  for (let trace = 0; trace < traceEvent.length; trace++) {
    if (traceEvent[trace] === event) counts[nodeThread[traceNode[trace]]] += samples.counts.byTrace[trace];
  }
  const noun = head.events[event].isPlain && head.events.length === 1 ? 'sample' : `${head.events[event].name} sample`;
  /** @param {number} count */
  const samplesText = (count) => countOf(count, noun);
  const all = samplesText(counts.reduce((a, b) => a + b, 0));
  let facts = [all];

  if (head.compared) {
    facts = ['old', 'new'].map((side, i) => `${side}: ${head.threads[i].name}, ${samplesText(counts[i])}`);
  } else if (timed) {
    facts = [
      `${all} of ${countOf(counts.filter(Boolean).length, 'thread')} in ${secondsText(head.end - head.start)}`,
      `${new Date(head.wallTime).toISOString().slice(0, 19).replace('T', ' ')} UTC`,
      head.ordered ? "on the module's ordered clock" : "on the CPUs' own clocks",
    ];
    if (!head.wallTime) facts.splice(1);
    else if (head.isForeign) facts.splice(2);
  }
  document.title = byId('title').textContent = head.title || (head.compared ? 'Comparison' : 'Profile');
  byId('about').textContent = facts.join(' · ');
}

/** @param {Page} page */
function showLegend({ profile, colours, amounts, fullChange }) {
  /** @type {(colour: string, text: string) => HTMLElement} */
  const entry = (colour, text) => make('span', '', swatch(colour), text);
  // Under an allocation's class, frames of unknown type are never leaves, but their colour shows.
  const types = TYPE_ORDER.filter((type) => type === TYPE_UNKNOWN ? profile.frameType.includes(type) :
    (type !== TYPE_STATE && type !== TYPE_STAND_IN) || amounts.byType[type]);
  const entries = profile.head.compared ? [
    ...[-1, -0.5, 0, 0.5, 1].map((share) => entry(colours.ofChange(share, 1),
      share ? amounts.changeText(share * fullChange, true) : 'Same')),
    `Widths are old plus new${profile.head.scaled ? ', scaled to equal totals' : ''}`,
  ] : types.map((type) => entry(colours.types[type], amounts.typeName(type) +
    (amounts.byType[type] ? ` ${shareText(amounts.byType[type], amounts.total.all)}` : '')));
  if (profile.frameApproximate.includes(true)) {
    entries.push(make('span', '',
      `${APPROXIMATE_MARK}Approximate: inlined frames and lines are of a place nearby`));
  }
  byId('legend').replaceChildren(...entries);
}

/** @param {Page} page */
function showTotals({ profile, amounts, found, focus, focused, zoomed, state }) {
  const part = zoomed.parent && state.view !== 'table' ? `Zoomed to ${amounts.describe(zoomed.total)}` : '';
  const { unit: { text }, total, oldScale } = amounts;
  const all = profile.head.compared ? `Old ${text(total.old / oldScale)}, new ${text(total.new)}` :
    `${text(total.all)} selected`;
  byId('shown').textContent = [part, all].filter(Boolean).join(' · ');

  const loads = focus ? focus.loadsAmong(amounts.loads) : amounts.loads;
  const whose = found ? ' of the matches' : focus ? ` of ${cutTo(profile.labels[focused], 80)}` : '';
  byId('loads').textContent = profile.head.isForeign ? '' :
    `${countOf(loads.length, 'code load')}${whose}, ${countText(loads.filter(({ again }) => again).length)} recompiled`;
}

/** @param {Page} page */
function showMatches({ profile, amounts, found, hitCount, state: { hit } }) {
  const matched = found && found.sum(amounts);
  const how = found && found.someByFile ? ', by name or file' : '';
  // Processes, threads and [cut] have no rows in the table, and stand-ins have no frames until stacks are folded.
  const where = hitCount ? '' : ', only in the flame graph and the call tree';
  const isStandIn = found && found.functions.some((matches, fn) => matches && profile.isStandIn(fn));
  byId('matched').textContent = !matched ? '' : matched.all ? `Matched ${amounts.describe(matched)}${how}${where}` :
    isStandIn && !amounts.choice.own ? 'Own code shows the frames of that name' :
      hitCount ? 'No samples match' : 'No match';
  byId('steps').hidden = !hitCount;
  byId('position').textContent = hit >= 0 ? `${countText(hit + 1)} of ${countText(hitCount)}` :
    `${countText(hitCount)} ${hitCount === 1 ? 'match' : 'matches'}`;
}

/** @param {string[]} sentences those that are empty are left out */
function showNote(sentences) {
  const text = sentences.filter(Boolean).join(' ');
  byId('note').textContent = text;
  byId('note').hidden = !text;
}
