// SPDX-License-Identifier: GPL-2.0-only
// Numbers as text.
'use strict';

const WHOLE_NUMBER = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];

/** @param {number} count */
function countText(count) {
  return WHOLE_NUMBER.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function countOf(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * Never rounds something down to nothing.
 * @param {number} part
 * @param {number} whole
 */
function shareText(part, whole) {
  const percent = whole ? 100 * part / whole : 0;
  return percent && percent < 0.005 ? '<0.01%' : `${percent.toFixed(2)}%`;
}

/**
 * Has three significant digits. Each unit is a thousand of the one before.
 * @param {number} bytes
 */
function bytesText(bytes) {
  let unit = 0;
  for (; bytes >= 999.5 && unit < BYTE_UNITS.length - 1; unit++) bytes /= 1000;
  return `${unit ? THREE_DIGITS.format(bytes) : countText(bytes)} ${BYTE_UNITS[unit]}`;
}

/**
 * A short time keeps its fraction, so that it does not read as nothing.
 * @param {number} nanoseconds
 */
function millisecondsText(nanoseconds) {
  return nanoseconds < 1e7 ? THREE_DIGITS.format(Math.round(nanoseconds / 1e3) / 1e3) : countText(nanoseconds / 1e6);
}

/**
 * @param {number} time in microseconds
 * @param {number} [resolution] the smallest difference that must show
 */
function secondsText(time, resolution = 1000) {
  const digits = Math.min(6, Math.max(3, 6 - Math.floor(Math.log10(resolution))));
  return `${(time / 1e6).toFixed(digits)} s`;
}
