// SPDX-License-Identifier: GPL-2.0-only
// Elements, canvases and small helpers. A name never becomes markup: it goes into a text
// node or onto a canvas.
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

/**
 * @param {string} className
 * @param {string} text
 * @param {(event: MouseEvent) => void} action
 */
function makeButton(className, text, action) {
  const button = make('button', className, text);
  button.addEventListener('click', action);
  return button;
}

/** @param {KeyboardEvent} event */
function hasModifier({ altKey, ctrlKey, metaKey }) {
  return altKey || ctrlKey || metaKey;
}

/**
 * Whether the user has marked some of an element's text, as for copying it.
 * @param {HTMLElement} element
 */
function hasMarkedText(element) {
  const selection = getSelection();
  return Boolean(selection && String(selection) && selection.containsNode(element, true));
}

// Remembers what something was made from, so that it is not made again from the same.
class Basis {
  constructor() {
    /** @type {unknown[]} */
    this.parts = [];
  }

  /** @param {...unknown} parts */
  changesTo(...parts) {
    const differs = parts.some((part, i) => part !== this.parts[i]);
    this.parts = parts;
    return differs;
  }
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
