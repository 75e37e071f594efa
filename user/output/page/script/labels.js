// SPDX-License-Identifier: GPL-2.0-only
// Shortens labels that do not fit. A method's name says little without its class, so those two stay
// longest.
'use strict';

const APPROXIMATE_MARK = '~ ';
const LABEL_LENGTH_MAX = 4000;
// As in "v8::internal::Scavenger::Run" and "System.Linq.Enumerable::Sum".
const NAMESPACE = /^(?:[\w.]+::)+(?=\w+(?:<.*>)?::)|^(?:\w+\.)+(?=[\w`+]+::)/;
// As in "java.util.List.add" and "java/util/List.add".
const PACKAGE = /^(?:[a-z]\w*\.)+(?=[A-Z])|^(?:\w+\/)+(?=\w+\.)/;
// The parts that a label loses, in this order.
const DISPENSABLE = [
  /\(anonymous namespace\)::/g,
  NAMESPACE,
  PACKAGE,
  // Parameters, or the file and the line.
  /(?<=[\w>\]]) ?\(.*$/,
  // The arguments of templates.
  /(?<=\w)<.*>/,
];
const CLASS_AND_METHOD = /^(.+)((?:::|\.|#)[^.:#]+)$/;
// With fewer characters than this for each, neither a class nor a method can be recognized.
const PART_LENGTH_MIN = 5;

/**
 * @param {string} text
 * @param {number} length
 */
function cutTo(text, length) {
  return text.length > length ? `${text.slice(0, Math.max(1, length - 1))}…` : text;
}

/**
 * @param {string} text
 * @param {boolean} isApproximate
 */
function marked(text, isApproximate) {
  return isApproximate ? APPROXIMATE_MARK + text : text;
}

/**
 * Yields a label, and then ever shorter forms of it.
 * @param {string} label
 */
function* formsOf(label) {
  let form = label.slice(0, LABEL_LENGTH_MAX);
  yield form;
  for (const part of DISPENSABLE) yield form = form.replace(part, '');
}

/** @param {string} label */
function shortestForm(label) {
  return [...formsOf(label)][DISPENSABLE.length];
}

/**
 * Returns a label as the contents of a row. Where rows are narrow, the style sheet hides the package.
 * @param {string} label
 * @param {boolean} isApproximate
 */
function rowLabel(label, isApproximate) {
  const start = label.slice(0, LABEL_LENGTH_MAX);
  const [prefix] = NAMESPACE.exec(start) || PACKAGE.exec(start) || [''];
  return [marked('', isApproximate), prefix && make('span', 'package', prefix), label.slice(prefix.length)]
    .filter(Boolean);
}

class LabelFitter {
  constructor() {
    /** @type {Map<string, number>} */
    this.widths = new Map();
  }

  /**
   * @param {CanvasRenderingContext2D} pen whose font is the same in each call
   * @param {string} label
   * @param {number} room in pixels
   */
  fit(pen, label, room) {
    let text = '';
    let width = 0;
    for (text of formsOf(label)) {
      width = this.widths.get(text) || pen.measureText(text).width;
      this.widths.set(text, width);
      if (width <= room) return text;
    }

    const length = Math.floor(text.length * room / width) - 1;
    const parts = length >= 2 * PART_LENGTH_MIN && CLASS_AND_METHOD.exec(text);
    if (!parts) return cutTo(text, length);
    const owner = cutTo(parts[1], Math.max(Math.ceil(length / 2), length - parts[2].length));
    return owner + cutTo(parts[2], length - owner.length);
  }
}
