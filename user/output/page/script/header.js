// SPDX-License-Identifier: GPL-2.0-only
// The words and numbers around the views.
'use strict';

/** @param {Profile} profile */
function showAbout({ head, timed, nodeThread, sampleCount, sampleNode }) {
  const counts = head.threads.map(() => 0);
  for (let i = 0; i < sampleNode.length; i++) counts[nodeThread[sampleNode[i]]] += sampleCount[i];
  const samples = countOf(counts.reduce((a, b) => a + b, 0), 'sample');
  let facts = [samples];

  if (head.compared) {
    facts = ['old', 'new'].map((side, i) => `${side}: ${head.threads[i].name}, ${countOf(counts[i], 'sample')}`);
  } else if (timed) {
    facts = [
      `${samples} of ${countOf(counts.filter(Boolean).length, 'thread')} in ${secondsText(head.end - head.start)}`,
      `${new Date(head.wallTime).toISOString().slice(0, 19).replace('T', ' ')} UTC`,
      head.ordered ? "on the module's ordered clock" : "on the CPUs' own clocks",
    ];
  }
  document.title = byId('title').textContent = head.title || (head.compared ? 'Comparison' : 'Profile');
  byId('about').textContent = facts.join(' · ');
}

/** @param {Page} page */
function showLegend({ profile, colours, amounts }) {
  /** @type {(colour: string, text: string) => HTMLElement} */
  const entry = (colour, text) => make('span', '', swatch(colour), text);
  // Under an allocation's class, frames of unknown type are never leaves, but their colour shows.
  const types = TYPE_ORDER.filter((type) =>
    type === TYPE_UNKNOWN ? profile.frameType.includes(type) : type !== TYPE_STATE || amounts.byType[type]);
  const entries = profile.head.compared ? [
    ...['Gone', 'Halved', 'Same', 'Doubled', 'New'].map((text, i) =>
      entry(colours.changes[i * CHANGE_STEPS / 2], text)),
    `Widths are old plus new${profile.head.scaled ? ', scaled to equal totals' : ''}`,
  ] : types.map((type) => entry(colours.types[type], amounts.byType[type] ?
    `${profile.typeName(type)} ${shareText(amounts.byType[type], amounts.total.all)}` : profile.typeName(type)));
  if (profile.frameApproximate.includes(true)) {
    entries.push(make('span', '',
      `${APPROXIMATE_MARK}Approximate: inlined frames and leaf lines are of a place nearby`));
  }
  byId('legend').replaceChildren(...entries);
}

/** @param {Page} page */
function showTotals({ profile, amounts, found, focus, zoomed, state }) {
  const part = zoomed.parent && state.view !== 'table' ? `Zoomed to ${amounts.describe(zoomed.total)}` : '';
  const all = profile.head.compared ? '' : `${amounts.text(amounts.total.all)} selected`;
  byId('shown').textContent = [part, all].filter(Boolean).join(' · ');

  const matched = found && found.sum(amounts);
  byId('matched').textContent = !matched ? '' : matched.all ? `Matched ${amounts.describe(matched)}` : 'No match';

  const loads = amounts.loads.filter(({ frame }) => !focus || focus.functions[profile.frameFunction[frame]]);
  const whose = found ? ' of the matches' : focus ? ` of ${profile.labels[zoomed.fn].slice(0, 80)}` : '';
  byId('loads').textContent =
    `${countOf(loads.length, 'code load')}${whose}, ${countText(loads.filter(({ again }) => again).length)} recompiled`;
}
