// SPDX-License-Identifier: GPL-2.0-only
// The box beside the pointer, and the one for passing messages.
'use strict';

const TIP_ITEMS = 5;
const TIP_NAME_MAX = 600;
const TIP_GAP = 14;
const ANNOUNCEMENT_MS = 4000;

/** @typedef {[string, string][]} Facts */

/**
 * @param {{x: number, y: number}} point in the window
 * @param {string} title
 * @param {Facts} facts those without a value are left out
 */
function showTip({ x, y }, title, facts) {
  const tip = byId('tip');
  const rows = facts.flatMap(([name, value]) => value ? [make('dt', '', name), make('dd', '', value)] : []);
  tip.replaceChildren(make('b', '', cutTo(title, TIP_NAME_MAX)), make('dl', '', ...rows));
  tip.hidden = false;

  const { offsetWidth: width, offsetHeight: height } = tip;
  tip.style.left = `${Math.max(0, Math.min(x + TIP_GAP, innerWidth - width - 4))}px`;
  tip.style.top = `${Math.max(0, y + TIP_GAP + height > innerHeight ? y - TIP_GAP - height : y + TIP_GAP)}px`;
}

function hideTip() {
  byId('tip').hidden = true;
}

/** @param {string} text */
function announce(text) {
  const message = make('p', '', text);
  byId('announcement').replaceChildren(message);
  setTimeout(() => message.remove(), ANNOUNCEMENT_MS);
}

/**
 * One to a line; of many, the first and the last.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} describe
 */
function listItems(items, describe) {
  if (items.length <= TIP_ITEMS + 1) return items.map(describe).join('\n');
  return [
    ...items.slice(0, TIP_ITEMS - 1).map(describe),
    `${countText(items.length - TIP_ITEMS)} more`,
    ...items.slice(-1).map(describe),
  ].join('\n');
}

/**
 * @param {Graph} graph
 * @param {Call} call
 * @returns {Facts}
 */
function callFacts(graph, call) {
  const { profile, amounts, stacks } = graph;
  /** @type {Facts} */
  const facts = [['Total', amounts.describe(call.total)]];
  if (call.type === TYPE_GROUP) return facts;
  facts.push(['Self', amounts.describe(graph.self(call))]);
  if (profile.head.compared || call.type === TYPE_STATE) return facts;

  /** @type {Map<string, number>} */ const tiers = new Map();
  /** @type {Map<string, number>} */ const lines = new Map();
  let approximate = 0;
  call.nodes.forEach((node, i) => {
    const frame = stacks.nodeFrame[node];
    const amount = graph.weights.all[call.sources[i]];
    addTo(tiers, profile.tier(frame), amount);
    if (profile.frameLine[frame]) addTo(lines, profile.lineText(frame), amount);
    if (profile.frameApproximate[frame]) approximate += amount;
  });
  /** @param {[string, number]} entry */
  const withShare = ([name, amount]) => `${name} (${shareText(amount, call.total.all)})`;
  const nearby = call.isApproximate ? 'line or function' : 'line';
  const loads = amounts.loadsAtAnyTime.filter(({ frame }) => profile.frameFunction[frame] === call.fn);

  return [
    ...facts,
    ['Tier', largest(tiers, TIP_ITEMS).map(withShare).join(', ')],
    ['In', profile.place(call.fn)],
    ['Lines', largest(lines, TIP_ITEMS).map(withShare).join(', ')],
    ['Approximate', approximate ? `${shareText(approximate, call.total.all)} may belong to a nearby ${nearby}` : ''],
    ['Loaded', listItems(loads, ({ time, frame }) => `${secondsText(time)}  ${profile.tier(frame)}`)],
  ];
}
