// SPDX-License-Identifier: GPL-2.0-only
// Keeps scroll positions.
'use strict';

// How far a view is scrolled. Another zoom has a position of its own, but where a search has moved
// the zoom for a while, the user gets the old position back.
class ZoomScroll {
  constructor() {
    this.position = 0;
    /** @type {unknown} */
    this.zoom = null;
    /** @type {{zoom: unknown, position: number} | null} */
    this.kept = null;
  }

  /**
   * Returns whether the zoom is another than before.
   * @param {unknown} zoom any value that tells it from other zooms
   * @param {boolean} isUsers it is the user's own, and not a search's
   * @param {number} start the position for a new zoom
   */
  follow(zoom, isUsers, start) {
    const { kept } = this;
    const differs = zoom !== this.zoom;
    this.kept = isUsers ? null : kept || { zoom: this.zoom, position: this.position };
    if (differs) this.position = kept && kept.zoom === zoom ? kept.position : start;
    this.zoom = zoom;
    return differs;
  }
}

/**
 * Scrolls up or down, but not sideways, no further than needed to show a row.
 * @param {HTMLElement} box
 * @param {HTMLElement} row
 */
function scrollToRow(box, row) {
  const { scrollLeft } = box;
  row.scrollIntoView({ block: 'nearest' });
  box.scrollLeft = scrollLeft;
}
