// SPDX-License-Identifier: GPL-2.0-only
// The timeline: samples, first loads, recompilations and the lanes of events.js on one axis.
'use strict';

const GUTTER = 82;
const BIN_WIDTH = 4;
const DRAG_MIN = 3;
const NAMED_LOADS_MAX = 40;
// The top and the height of each lane.
const LANES = [[0, 66], [69, 23], [95, 23]];
const LANE_GAP = 3;
const LANES_END = 118;
const AXIS_HEIGHT = 17;

class Timeline {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.canvas = findAs('timeline', HTMLCanvasElement);
    /** @type {number | null} where the pointer went down */
    this.anchor = null;
    /** @type {Bins} */
    this.bins;
    /** @type {Bins} the same without a focus */
    this.allBins;
    /** @type {ExtraLane[]} */
    this.extras = [];
    this.axisTop = LANES_END + 1;
    this.allBasis = new Basis();
    this.focusBasis = new Basis();
    this.drawnBasis = new Basis();
    this.width = 1; // to the right of the gutter

    this.canvas.addEventListener('pointerdown', (event) => {
      if (event.button) return;
      this.anchor = event.offsetX;
      this.canvas.setPointerCapture(event.pointerId);
    });
    this.canvas.addEventListener('pointermove', (event) =>
      this.anchor === null ? this.describe(event) : this.drag(event));
    this.canvas.addEventListener('pointerup', (event) => {
      if (this.anchor === null) return;
      const range = this.dragged(event);
      this.anchor = null;
      page.change({ range });
    });
    this.canvas.addEventListener('lostpointercapture', () => this.cancelDrag());
    this.canvas.addEventListener('pointerleave', hideTip);
  }

  /** @param {number} time */
  xOf(time) {
    const { from, to } = this.bins;
    return GUTTER + this.width * Math.min(1, Math.max(0, (time - from) / (to - from)));
  }

  /** @param {number} x */
  timeAt(x) {
    const { from, to } = this.bins;
    return from + (to - from) * Math.min(1, Math.max(0, (x - GUTTER) / this.width));
  }

  /**
   * Its ends are round numbers, as the fields below show them.
   * @param {PointerEvent} event
   * @returns {[number, number] | null}
   */
  dragged({ offsetX }) {
    if (this.anchor === null || Math.abs(offsetX - this.anchor) < DRAG_MIN) return null;
    const { bins, page: { state, profile: { head } } } = this;
    const unit = Math.max(1, 10 ** Math.floor(Math.log10((bins.to - bins.from) / this.width)));
    const [least, most] = state.axis || [-Infinity, Infinity];
    const from = Math.max(least, Math.floor(this.timeAt(Math.min(offsetX, this.anchor)) / unit) * unit);
    const to = Math.min(most, Math.ceil(this.timeAt(Math.max(offsetX, this.anchor)) / unit) * unit);
    return from < to ? snapRange(head, [from, to]) : null;
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const range = this.dragged(event);
    this.drawnBasis = new Basis();
    this.draw(range);
    if (range) showTip(event, this.rangeText(...range), [['Length', this.timeText(range[1] - range[0])]]);
    else hideTip();
  }

  // Returns whether there was a drag to cancel.
  cancelDrag() {
    if (this.anchor === null) return false;
    this.anchor = null;
    hideTip();
    this.show();
    return true;
  }

  /** @param {number} time */
  timeText(time) {
    return secondsText(time, this.bins.step);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  rangeText(from, to) {
    return `${this.timeText(from)} to ${this.timeText(to)}`;
  }

  show() {
    const { amounts, colours, focus, profile: { head } } = this.page;
    const { axis, range, pid, thread, event, byWeight, own } = this.page.state;
    this.width = Math.max(1, this.canvas.clientWidth - GUTTER);
    /** @param {{focus: Match, all: Bins}} [part] */
    const count = (part) =>
      new Bins(amounts, axis || [head.start, head.end + 1], Math.ceil(this.width / BIN_WIDTH), part);
    if (this.allBasis.changesTo(String(axis), pid, thread, event, byWeight, own, this.width)) {
      this.allBins = count();
      this.extras = extraLanes(amounts, this.allBins);
      this.axisTop = this.extras.reduce((end, { height }) => end + LANE_GAP + height, LANES_END) + 1;
      this.canvas.style.height = `${this.axisTop + AXIS_HEIGHT}px`;
    }
    if (this.focusBasis.changesTo(this.allBins, focus)) {
      this.bins = focus ? count({ focus, all: this.allBins }) : this.allBins;
    }
    if (this.drawnBasis.changesTo(this.bins, String(range), colours, devicePixelRatio)) this.draw(range);
  }

  /** @param {[number, number] | null} range */
  draw(range) {
    const { bins, canvas, page: { focus } } = this;
    const pen = prepare(canvas, canvas.clientWidth, canvas.clientHeight);
    const named = focus && bins.loads.length <= NAMED_LOADS_MAX;
    pen.font = '11px system-ui, sans-serif';

    [bins.samples, bins.fresh, bins.again].forEach((lane, i) => {
      const [top, height] = LANES[i];
      this.drawFrame(pen, lane, top, height);
      if (!i) this.drawSamples(pen, top, height);
      else if (named) this.drawMarks(pen, lane === bins.again, top, height);
      else this.drawLoads(pen, lane, top, height);
    });
    let bottom = LANES_END;
    for (const { lane, height, share } of this.extras) {
      bottom += LANE_GAP + height;
      this.drawFrame(pen, lane, bottom - height, height);
      this.drawBars(pen, lane, KIND_ORDER.map((kind) => KIND_TYPES[kind]), bottom, (sum) => height * share(sum));
    }
    this.drawAxis(pen);
    if (range) this.drawRange(pen, this.xOf(range[0]), this.xOf(Math.max(...range)));
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Lane} lane
   * @param {number} top
   * @param {number} height
   */
  drawFrame(pen, lane, top, height) {
    const { colours } = this.page;
    pen.fillStyle = colours.panel;
    pen.fillRect(GUTTER, top, this.width, height);
    pen.fillStyle = colours.faint;
    pen.fillText(lane.name, 0, top + height / 2);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Lane} lane
   * @param {number[]} layers from the bottom
   * @param {number} bottom
   * @param {(sum: number) => number} heightOf
   */
  drawBars(pen, lane, layers, bottom, heightOf) {
    const { bins, page: { colours } } = this;
    /** @param {number} bin */
    const edge = (bin) => Math.round(this.xOf(bins.startOf(bin)));

    for (let bin = 0; bin < bins.count; bin++) {
      const sum = lane.sum(bin, layers);
      let y = bottom;
      for (const layer of layers) {
        if (!lane.at(bin, layer)) continue;
        const part = heightOf(sum) * lane.at(bin, layer) / sum;
        pen.fillStyle = layer === LAYER_ALL ? colours.rest : colours.types[layer];
        pen.fillRect(edge(bin), y -= part, edge(bin + 1) - edge(bin), part);
      }
    }
  }

  /**
   * What is in focus stands before all the rest, enlarged if it is small.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} top
   * @param {number} height
   */
  drawSamples(pen, top, height) {
    const { samples } = this.bins;
    const most = samples.most([LAYER_ALL]);
    const enlarged = Math.floor(most / (samples.most(TYPE_LAYERS) || most));
    if (enlarged > 1) pen.fillText(`colours ×${countText(enlarged)}`, 0, top + height / 2 + 14);
    this.drawBars(pen, samples, [LAYER_ALL], top + height, (sum) => height * sum / most);
    this.drawBars(pen, samples, TYPE_LAYERS, top + height, (sum) => height * enlarged * sum / most);
  }

  /**
   * Loads come in bursts, so their bars grow by the root, and one alone shows.
   * @param {CanvasRenderingContext2D} pen
   * @param {Lane} lane
   * @param {number} top
   * @param {number} height
   */
  drawLoads(pen, lane, top, height) {
    const most = lane.most(TYPE_LAYERS);
    this.drawBars(pen, lane, TYPE_LAYERS, top + height, (sum) => Math.max(4, height * Math.sqrt(sum / most)));
  }

  /**
   * Each load by itself, with its tier where there is room.
   * @param {CanvasRenderingContext2D} pen
   * @param {boolean} again
   * @param {number} top
   * @param {number} height
   */
  drawMarks(pen, again, top, height) {
    const { colours, profile } = this.page;
    const loads = this.bins.loads.filter((load) => load.again === again);
    loads.forEach(({ time, frame }, i) => {
      const x = this.xOf(time);
      const next = i + 1 < loads.length ? this.xOf(loads[i + 1].time) : GUTTER + this.width;
      pen.fillStyle = colours.types[profile.frameType[frame]];
      pen.fillRect(x - 1.5, top, 3, height);
      pen.fillStyle = colours.ink;
      if (x + 8 + pen.measureText(profile.tier(frame)).width < next) {
        pen.fillText(profile.tier(frame), x + 5, top + height / 2);
      }
    });
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawAxis(pen) {
    const { from, to } = this.bins;
    const least = Math.max(1, (to - from) * 90 / this.width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
    pen.fillStyle = this.page.colours.faint;
    for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
      pen.fillRect(Math.round(this.xOf(time)), this.axisTop, 1, 6);
      if (this.xOf(time) < this.width + GUTTER - 50) {
        pen.fillText(`${time / 1e6} s`, this.xOf(time) + 4, this.axisTop + 9);
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} left
   * @param {number} right
   */
  drawRange(pen, left, right) {
    const { colours } = this.page;
    pen.globalAlpha = 0.65;
    pen.fillStyle = colours.paper;
    pen.fillRect(GUTTER, 0, left - GUTTER, this.axisTop);
    pen.fillRect(right, 0, GUTTER + this.width - right, this.axisTop);
    pen.globalAlpha = 1;
    pen.strokeStyle = colours.accent;
    pen.strokeRect(left + 0.5, 0.5, Math.max(1, right - left - 1), this.axisTop - 1);
  }

  /** @param {PointerEvent} event */
  describe(event) {
    if (event.offsetX < GUTTER) return hideTip();
    const { bins, page: { amounts, profile } } = this;
    const bin = bins.at(this.timeAt(event.offsetX));
    /** @param {number} layer */
    const samples = (layer) => bins.samples.at(bin, layer) ? amounts.unit.text(bins.samples.at(bin, layer)) : '';
    const loads = bins.loads.filter(({ time }) => bins.at(time) === bin);
    /** @param {boolean} again */
    const list = (again) => listItems(loads.filter((load) => load.again === again), ({ frame }) =>
      `${profile.labels[profile.frameFunction[frame]].slice(0, 80)}  ${profile.tier(frame)}`);

    const title = this.rangeText(bins.startOf(bin), bins.startOf(bin + 1));
    if (event.offsetY > LANES_END && this.extras.length) {
      return showTip(event, title, this.extras.flatMap(({ describe }) => describe(bin)));
    }

    /** @type {Facts} */
    const types = TYPE_ORDER.map((type) => [amounts.typeName(type), samples(type)]);
    return showTip(event, title, [
      ['All', samples(LAYER_ALL)],
      ...types,
      [bins.fresh.name, list(false)],
      [bins.again.name, list(true)],
    ]);
  }
}
