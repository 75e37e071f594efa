// SPDX-License-Identifier: GPL-2.0-only
// The flame graph. The canvas is as high as the window, and stays in place while
// an empty element of the graph's height scrolls behind it.
'use strict';

const LABEL_WIDTH_MIN = 24;
const LABEL_LENGTH_MAX = 4000;
const MIX_HEIGHT = 3;
// A label that does not fit loses these first: "v8::" or "java/lang/".
const QUALIFIER = /^(?:\(anonymous namespace\)::|[\w.]+::|(?:\w+\/)+(?=\w+\.))/;

class Flame {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.box = byId('flame');
    this.extent = byId('flame-extent');
    this.canvas = findAs('flame-canvas', HTMLCanvasElement);
    this.marker = byId('flame-cursor');
    this.rowHeight = page.profile.head.options.frameHeight;
    this.width = 0;
    this.height = 0;
    this.scale = 0;
    /** @type {Call[][]} those that are wide enough, by level, from the left */
    this.rows = [];
    /** @type {Call | null} */
    this.cursor = null;
    /** @type {Map<string, number>} */
    this.labelWidths = new Map();
    this.drawnAt = 0;

    this.box.addEventListener('scroll', () => this.box.scrollTop === this.drawnAt || this.draw());
    this.box.addEventListener('keydown', (event) => this.onKey(event));
    this.canvas.addEventListener('mousemove', (event) => this.point(this.callAt(event), event));
    this.canvas.addEventListener('mouseleave', () => this.point(null));
    this.canvas.addEventListener('click', (event) => {
      const call = this.callAt(event);
      if (call) page.zoomTo(call);
    });
  }

  show() {
    const { zoomed, state, profile } = this.page;
    this.point(null);
    this.width = profile.head.options.width || this.box.clientWidth;
    this.extent.style.width = this.canvas.style.width = `${this.width}px`;
    this.scale = this.width / zoomed.total.all;
    this.layOut();

    const visible = this.box.clientHeight;
    this.height = Math.max(this.rows.length * this.rowHeight, visible);
    this.extent.style.height = `${this.height}px`;
    this.canvas.style.height = `${visible}px`;
    // A few of the callers stay in sight.
    const passed = Math.max(0, zoomed.level * this.rowHeight - visible / 4);
    this.box.scrollTop = state.icicle ? passed : this.height - visible - passed;
    this.draw();
  }

  layOut() {
    const { graph, zoomed, profile } = this.page;
    const { minWidth, minWidthIsPercent } = profile.head.options;
    const least = minWidthIsPercent ? zoomed.total.all * minWidth / 100 : minWidth / this.scale;

    this.rows = [];
    for (let call = zoomed.parent; call; call = call.parent) this.rows.push([call]);
    this.rows.reverse();
    for (let row = [zoomed]; row.length;) {
      this.rows.push(row);
      const next = [];
      for (const call of row) {
        for (const child of graph.expand(call)) {
          if (child.total.all >= least) next.push(child);
        }
      }
      row = next;
    }
  }

  /** @param {number} level */
  top(level) {
    return this.page.state.icicle ? level * this.rowHeight : this.height - (level + 1) * this.rowHeight;
  }

  /** @param {number} y */
  levelAt(y) {
    return Math.floor((this.page.state.icicle ? y : this.height - 1 - y) / this.rowHeight);
  }

  /** @param {Call} call */
  left(call) {
    return Math.max(0, (call.offset - this.page.zoomed.offset) * this.scale);
  }

  /** @param {Call} call */
  widthOf(call) {
    return Math.min(this.width, call.total.all * this.scale);
  }

  draw() {
    const visible = this.box.clientHeight;
    const pen = prepare(this.canvas, this.width, visible);
    const from = this.drawnAt = this.box.scrollTop;
    const ends = [this.levelAt(from), this.levelAt(from + visible - 1)];
    pen.font = `${Math.min(this.rowHeight - 4, 12)}px system-ui, sans-serif`;

    for (const row of this.rows.slice(Math.max(0, Math.min(...ends)), Math.max(...ends) + 1)) {
      const y = Math.round(this.top(row[0].level) - from);
      pen.globalAlpha = row[0].level < this.page.zoomed.level ? 0.55 : 1;
      this.drawBoxes(pen, row, y);
      pen.fillStyle = this.page.colours.onFrame;
      if (this.rowHeight >= 10) row.forEach((call) => this.drawLabel(pen, call, y));
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Call[]} row
   * @param {number} y
   */
  drawBoxes(pen, row, y) {
    const { colours, profile, found } = this.page;
    let current = '';
    for (const call of row) {
      const matches = found && found.functions[call.fn];
      const colour = matches ? colours.match : colours.of(profile, call.type, call.total);
      const x = this.left(call);
      const full = this.widthOf(call);
      const width = full > 4 ? full - 1 : full;
      if (colour !== current) pen.fillStyle = current = colour;
      pen.fillRect(x, y, width, this.rowHeight - 1);
      if (!call.mix || width < LABEL_WIDTH_MIN || this.rowHeight < 10 || profile.head.compared) continue;

      // A strip shows how much of it ran as each type of code.
      let at = x;
      for (const type of TYPE_ORDER) {
        const part = width * call.mix[type] / call.total.all;
        pen.fillStyle = current = colours.types[type];
        pen.fillRect(at, y + this.rowHeight - 1 - MIX_HEIGHT, part, MIX_HEIGHT);
        at += part;
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Call} call
   * @param {number} y
   */
  drawLabel(pen, call, y) {
    const room = this.widthOf(call) - 7;
    if (room < LABEL_WIDTH_MIN) return;
    let label = this.page.graph.label(call).slice(0, LABEL_LENGTH_MAX);
    let needed = 0;
    for (let shorter = label; ; label = shorter) {
      needed = this.labelWidths.get(label) || pen.measureText(label).width;
      this.labelWidths.set(label, needed);
      if (needed <= room || (shorter = label.replace(QUALIFIER, '')) === label) break;
    }
    if (needed > room) label = `${label.slice(0, Math.max(1, label.length * room / needed - 2))}…`;
    if (call.isApproximate) label = APPROXIMATE_MARK + label;
    pen.fillText(label, this.left(call) + 3, y + this.rowHeight / 2, room);
  }

  /** @param {MouseEvent} event */
  callAt({ offsetX: x, offsetY: y }) {
    const row = this.rows[this.levelAt(y + this.box.scrollTop)] || [];
    return row.find((call) => x >= this.left(call) && x < this.left(call) + this.widthOf(call)) || null;
  }

  /**
   * Marks a call and says what it is.
   * @param {Call | null} call
   * @param {{x: number, y: number}} [pointer]
   */
  point(call, pointer) {
    this.cursor = call;
    this.marker.hidden = !call;
    this.canvas.style.cursor = call ? 'pointer' : '';
    if (!call) return hideTip();

    Object.assign(this.marker.style, {
      left: `${this.left(call)}px`,
      top: `${this.top(call.level)}px`,
      width: `${Math.max(1, this.widthOf(call) - 1)}px`,
      height: `${this.rowHeight - 1}px`,
    });
    if (!pointer) this.marker.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    const { x, y } = this.marker.getBoundingClientRect();
    const { graph } = this.page;
    return showTip(pointer || { x, y: y + this.rowHeight / 2 }, graph.label(call), callFacts(graph, call));
  }

  /**
   * @param {Call} call
   * @param {string} key
   */
  neighbour(call, key) {
    const row = this.rows[call.level];
    if (key === 'ArrowLeft' || key === 'ArrowRight') return row[row.indexOf(call) + (key === 'ArrowLeft' ? -1 : 1)];
    if ((key === 'ArrowUp') === this.page.state.icicle) return call.parent;
    const children = (this.rows[call.level + 1] || []).filter((other) => other.parent === call);
    return children.sort((a, b) => b.total.all - a.total.all)[0];
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { page } = this;
    const call = this.cursor || page.zoomed;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.startsWith('Arrow')) {
      this.point(this.neighbour(call, event.key) || call);
    } else if (event.key === 'Enter' || event.key === 'Backspace') {
      page.zoomTo(event.key === 'Enter' ? call : page.zoomed.parent || page.zoomed);
      this.point(page.zoomed);
    } else {
      return;
    }
    event.preventDefault();
  }
}
