// SPDX-License-Identifier: GPL-2.0-only
// The columns of numbers that the tree and the table share.
'use strict';

/**
 * The columns of two sums. Classes tell the style sheet which to drop first where room is short.
 * @param {Amounts} amounts
 * @param {string} first the title of the sum that matters more
 * @param {string} second
 * @returns {Column[]}
 */
function pairOfColumns(amounts, first, second) {
  const { compared } = amounts.profile.head;
  return [first, second].flatMap((title, group) => amounts.columns(title).map(({ heading, className }, i) => {
    const rank = !i ? '' : group && compared ? 'detail' : 'minor';
    return { heading, className: `number ${className} ${rank}` };
  }));
}

/**
 * Makes the columns of amounts as wide as the largest amount needs.
 * @param {Amounts} amounts
 */
function fitAmounts({ unit, total, oldScale }) {
  const longest = unit.number(Math.max(total.all, total.old / oldScale)).length;
  byId('views').style.setProperty('--digits', String(Math.max(longest, 8)));
}
