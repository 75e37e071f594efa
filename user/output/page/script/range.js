// SPDX-License-Identifier: GPL-2.0-only
// The range of time that the views count, and its fields and buttons.
'use strict';

/**
 * Widens a range to whole steps, since merged samples cannot be told apart within one.
 * @param {Head} head
 * @param {[number, number]} range
 * @returns {[number, number]}
 */
function snapRange({ timeStep: step }, [from, to]) {
  return step && from < to ? [Math.floor(from / step) * step, Math.ceil(to / step) * step] : [from, to];
}

/**
 * Returns a sentence if the range does not hold what the user may expect, and else nothing.
 * @param {Head} head
 * @param {[number, number] | null} range
 */
function explainRange({ start, end, timeStep }, range) {
  if (!range) return '';
  const [from, to] = range;
  const lasts = `The profile lasts from ${secondsText(start)} to ${secondsText(end)}.`;
  if (from > to) return 'The range ends before it begins.';
  if (from === to) return 'The range ends where it begins.';
  if (from > end || to <= start) return `The range lies outside the profile. ${lasts}`;
  // A drag is rounded outwards, which needs no explanation.
  const slack = (end - start) / 100 + timeStep;
  const overhangs = range.some((time) => isFinite(time) && (time < start - slack || time > end + slack));
  return overhangs ? `The range reaches beyond the profile. ${lasts}` : '';
}

class RangeFields {
  /** @param {Page} page */
  constructor(page) {
    const { head, timed } = page.profile;
    this.page = page;
    this.fields = ['from', 'to'].map((id) => findAs(id, HTMLInputElement));
    this.magnify = findAs('magnify', HTMLButtonElement);
    this.allTime = findAs('all-time', HTMLButtonElement);

    [head.start, head.end].forEach((time, i) => {
      this.fields[i].placeholder = (time / 1e6).toFixed(3);
      this.fields[i].addEventListener('change', () => page.change({ range: this.typed() }));
    });
    this.magnify.addEventListener('click', () => page.change({ axis: this.rangeAsAxis() }));
    this.allTime.addEventListener('click', () => page.change({ range: null, axis: null }));
    byId('time').hidden = !timed;
    byId('time-step').hidden = !head.timeStep;
    const step = head.timeStep < 1e6 ? `${head.timeStep / 1000} ms` : `${head.timeStep / 1e6} s`;
    byId('time-step').textContent = `Times are in steps of ${step}.`;
  }

  /** @returns {[number, number] | null} */
  typed() {
    const [from, to] = this.fields.map((field, i) =>
      field.value ? Math.round(field.valueAsNumber * 1e6) : [-Infinity, Infinity][i]);
    return isFinite(from) || isFinite(to) ? [from, to] : null;
  }

  /** @returns {[number, number] | null} unless the range is empty, or is the axis already */
  rangeAsAxis() {
    const { state: { range, axis }, profile: { head } } = this.page;
    if (!range) return null;
    const [from, to] = snapRange(head, [Math.max(range[0], head.start), Math.min(range[1], head.end + 1)]);
    return from < to && String(axis) !== String([from, to]) ? [from, to] : null;
  }

  show() {
    const { range, axis } = this.page.state;
    this.magnify.disabled = !this.rangeAsAxis();
    this.allTime.disabled = !range && !axis;
    this.fields.forEach((field, i) => {
      const text = range && isFinite(range[i]) ? String(range[i] / 1e6) : '';
      if (field.value !== text || field.validity.badInput) field.value = text;
    });
  }
}
