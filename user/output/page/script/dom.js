// SPDX-License-Identifier: GPL-2.0-only
// Elements, canvases and numbers as text. A name never becomes markup: it goes
// into a text node or onto a canvas.
'use strict';

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function findAs(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${id}`);
  return element;
}

/** @param {string} id */
function byId(id) {
  return findAs(id, HTMLElement);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node|string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} colour */
function swatch(colour) {
  const element = make('span', 'swatch');
  element.style.background = colour;
  return element;
}

/**
 * Clears a canvas, and has it draw in CSS pixels at the screen's resolution.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function prepare(canvas, width, height) {
  const ratio = Math.min(devicePixelRatio, 16384 / Math.max(width, 1));
  canvas.width = Math.round(width * ratio);
  canvas.height = Math.round(height * ratio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(ratio, ratio);
  pen.textBaseline = 'middle';
  return pen;
}

const WHOLE_NUMBER = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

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

/** @param {number} time in microseconds */
function secondsText(time) {
  return `${(time / 1e6).toFixed(3)} s`;
}

/**
 * The keys with the largest values, largest first.
 * @template K
 * @param {Map<K, number>} tally
 * @param {number} count
 */
function largest(tally, count) {
  return [...tally].sort((a, b) => b[1] - a[1]).slice(0, count);
}

/**
 * @template K
 * @param {Map<K, number>} tally
 * @param {K} key
 * @param {number} amount
 */
function addTo(tally, key, amount) {
  tally.set(key, (tally.get(key) || 0) + amount);
}
