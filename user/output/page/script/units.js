// SPDX-License-Identifier: GPL-2.0-only
// What amounts are measured in, and how they are written.
'use strict';

/**
 * @typedef {object} Unit
 * @property {string} title what is measured, as a button or the timeline names it
 * @property {string} name for the heading of a column
 * @property {(amount: number) => string} number for a cell in that column
 * @property {(amount: number) => string} text with the unit
 */

/** @type {Record<string, Unit>} */
const UNITS = {
  samples: { title: 'Samples', name: 'samples', number: countText, text: (n) => countOf(Math.round(n), 'sample') },
  events: { title: 'Events', name: 'events', number: countText, text: (n) => countOf(Math.round(n), 'event') },
  bytes: { title: 'Bytes', name: 'bytes', number: bytesText, text: bytesText },
  time: { title: 'Time', name: 'ms', number: millisecondsText, text: (n) => `${millisecondsText(n)} ms` },
};

/**
 * @param {Head} head
 * @param {number} event
 * @param {boolean} byWeight
 */
function unitOf({ events, period }, event, byWeight) {
  if (byWeight && events[event].isTime) return UNITS.time;
  return byWeight && period ? UNITS[events[event].unit] : UNITS.samples;
}
