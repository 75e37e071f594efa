// SPDX-License-Identifier: GPL-2.0-only
// The flame graph. The canvas is as high as the window, and stays in place while
// an empty element of the graph's height scrolls behind it.
'use strict';

const LABEL_WIDTH_MIN = 24;
// A match that would be narrower than this many pixels is zoomed in on.
const HIT_WIDTH_MIN = 4;
const SCROLL_BAR_MAX = 24;
const MIX_HEIGHT = 3;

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
    /** @type {MouseEvent | null} the latest move, while the mouse is over the canvas */
    this.pointer = null;
    this.fitter = new LabelFitter();
    // Its position is the distance from the root, which is at the top or at the bottom.
    this.scroll = new ZoomScroll();
    this.drawn = { top: 0, left: 0, height: 0 };

    this.box.addEventListener('scroll', () => this.onScroll());
    this.box.addEventListener('keydown', (event) => this.onKey(event));
    this.canvas.addEventListener('mousemove', (event) => this.hover(event));
    this.canvas.addEventListener('mouseleave', () => this.hover(null));
    this.canvas.addEventListener('click', (event) => {
      // After the first click of a double click, another frame lies under the mouse.
      const call = event.detail < 2 && this.callAt(event);
      if (call) page.zoomTo(call, true);
    });
  }

  get currentFunction() {
    return (this.cursor || this.page.zoomed).fn;
  }

  show() {
    const { zoomed, wanted, state, profile } = this.page;
    const { cursor } = this;
    this.mark(null);
    this.width = profile.head.options.width || this.box.clientWidth;
    this.extent.style.width = this.canvas.style.width = `${this.width}px`;
    this.scale = this.width / zoomed.total.all;
    this.layOut();

    // Only now is it known whether a scroll bar takes some of the height.
    const visible = this.box.clientHeight;
    this.height = Math.max(this.rows.length * this.rowHeight, visible);
    this.extent.style.height = `${this.height}px`;
    this.canvas.style.height = `${visible}px`;
    // In a new zoom, a few of the callers stay in sight.
    this.scroll.follow(`${shapeOf(state)} ${zoomed.level} ${zoomed.fn}`, zoomed === wanted,
      Math.max(0, zoomed.level * this.rowHeight - visible / 4));
    this.mark(cursor && this.isDrawn(cursor) ? cursor : null);
    this.box.scrollTop = state.icicle ? this.scroll.position : this.height - visible - this.scroll.position;
    this.draw();
  }

  // Returns whether the graph has been scrolled since it was drawn, and notes how far.
  noteScroll() {
    const { box: { scrollTop, scrollLeft, clientHeight }, drawn } = this;
    if (clientHeight !== drawn.height || (scrollTop === drawn.top && scrollLeft === drawn.left)) return false;
    this.scroll.position = this.page.state.icicle ? scrollTop : this.height - clientHeight - scrollTop;
    return true;
  }

  onScroll() {
    if (!this.noteScroll()) return;
    this.draw();
    if (this.pointer) this.hover(this.pointer);
    else hideTip();
  }

  /** @param {Call} call */
  isDrawn(call) {
    return (this.rows[call.level] || []).includes(call);
  }

  /**
   * The least amount that a frame must have to be drawn.
   * @param {Call} zoomed
   * @param {number} width the graph's
   */
  leastUnder({ total }, width) {
    const { minWidth, minWidthIsPercent } = this.page.profile.head.options;
    return total.all * minWidth / (minWidthIsPercent ? 100 : width);
  }

  /**
   * Returns the zoom nearest to the user's in which a call can be seen.
   * @param {Call} call
   * @param {Call} wanted
   */
  zoomFor(call, wanted) {
    const common = call.commonAncestor(wanted);
    if (common === call) return wanted;
    // The graph may still be hidden, so its own width is not known.
    const width = this.page.profile.head.options.width ||
      Math.max(1, byId('views').clientWidth - byId('panel').offsetWidth - SCROLL_BAR_MAX);
    /** @param {Call} zoom */
    const shows = (zoom) =>
      call.total.all >= Math.max(zoom.total.all * HIT_WIDTH_MIN / width, this.leastUnder(zoom, width));
    let zoom = call;
    while (zoom !== common && zoom.parent && shows(zoom.parent)) zoom = zoom.parent;
    return zoom;
  }

  /** @param {number} level */
  isInSight(level) {
    const { scrollTop, clientHeight } = this.box;
    return this.top(level) >= scrollTop && this.top(level) + this.rowHeight <= scrollTop + clientHeight;
  }

  // The calls that are in the window, and wide enough to notice.
  callsInSight() {
    return this.rows.filter((_, level) => this.isInSight(level)).flat()
      .filter((call) => this.widthOf(call) >= HIT_WIDTH_MIN);
  }

  /**
   * Moves the cursor to a call, and scrolls if that is out of sight.
   * @param {Call} call
   * @param {ScrollLogicalPosition} [block] where to scroll it to
   */
  reveal(call, block = 'center') {
    this.mark(call);
    this.marker.scrollIntoView({ block: this.isInSight(call.level) ? 'nearest' : block, inline: 'nearest' });
    if (this.noteScroll()) this.draw();
  }

  layOut() {
    const { graph, zoomed } = this.page;
    const least = this.leastUnder(zoomed, this.width);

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
    const from = this.box.scrollTop;
    this.drawn = { top: from, left: this.box.scrollLeft, height: visible };
    const ends = [this.levelAt(from), this.levelAt(from + visible - 1)];
    pen.font = `${Math.min(this.rowHeight - 4, 12)}px system-ui, sans-serif`;

    for (const row of this.rows.slice(Math.max(0, Math.min(...ends)), Math.max(...ends) + 1)) {
      const y = Math.round(this.top(row[0].level) - from);
      pen.globalAlpha = row[0].level < this.page.zoomed.level ? 0.55 : 1;
      this.drawBoxes(pen, row, y);
      pen.fillStyle = this.page.colours.onFrame;
      if (this.rowHeight >= 10) row.forEach((call) => this.drawLabel(pen, call, y));
      this.outlineSelected(pen, row, y);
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
      const colour = matches ? colours.match : this.page.colourOf(call.type, call.total);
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
   * Outlines each frame of the function that the panel is about.
   * @param {CanvasRenderingContext2D} pen
   * @param {Call[]} row
   * @param {number} y
   */
  outlineSelected(pen, row, y) {
    const { colours, state: { selected } } = this.page;
    pen.strokeStyle = colours.accent;
    for (const call of selected < 0 ? [] : row.filter(({ fn }) => fn === selected)) {
      pen.strokeRect(this.left(call) + 0.5, y + 0.5, Math.max(0, this.widthOf(call) - 2), this.rowHeight - 2);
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
    const label = marked(this.fitter.fit(pen, this.page.graph.label(call), room), call.isApproximate);
    pen.fillText(label, this.left(call) + 3, y + this.rowHeight / 2, room);
  }

  /** @param {MouseEvent} event */
  callAt({ clientX, clientY }) {
    const origin = this.extent.getBoundingClientRect();
    const x = clientX - origin.x;
    const row = this.rows[this.levelAt(Math.floor(clientY - origin.y))] || [];
    return row.find((call) => x >= this.left(call) && x < this.left(call) + this.widthOf(call)) || null;
  }

  /** @param {Call | null} call */
  mark(call) {
    this.cursor = call;
    this.marker.hidden = !call;
    if (!call) return;
    Object.assign(this.marker.style, {
      left: `${this.left(call)}px`,
      top: `${this.top(call.level)}px`,
      width: `${Math.max(1, this.widthOf(call) - 1)}px`,
      height: `${this.rowHeight - 1}px`,
    });
  }

  /** @param {MouseEvent | null} event */
  hover(event) {
    const { graph } = this.page;
    const call = event && this.callAt(event);
    this.pointer = event;
    this.mark(call);
    this.canvas.style.cursor = call ? 'pointer' : '';
    if (event && call) showTip(event, graph.label(call), callFacts(graph, call));
    else hideTip();
  }

  // Says what the cursor is on, beside its frame.
  describeCursor() {
    const { cursor, page: { graph } } = this;
    const { x, y } = this.marker.getBoundingClientRect();
    if (cursor) showTip({ x, y: y + this.rowHeight / 2 }, graph.label(cursor), callFacts(graph, cursor));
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
    if (hasModifier(event)) return;
    if (event.key.startsWith('Arrow')) {
      this.reveal(this.neighbour(call, event.key) || call, 'nearest');
      this.describeCursor();
    } else if (event.key === 'Enter' || event.key === 'Backspace') {
      page.zoomTo(event.key === 'Enter' ? call : page.zoomed.parent || page.zoomed, event.key === 'Enter');
      this.reveal(page.zoomed);
    } else {
      return;
    }
    event.preventDefault();
  }
}
