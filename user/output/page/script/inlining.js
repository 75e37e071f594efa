// SPDX-License-Identifier: GPL-2.0-only
// Says when a function's line belongs to another function, whose code was inlined without a frame of
// its own. V8's jitdump has such lines.
'use strict';

class Inlining {
  /**
   * @param {Profile} profile
   * @param {number} fn
   */
  constructor(profile, fn) {
    const { head: { functions }, frameType, frameFunction } = profile;
    const [, , file = '', firstLine = 0] = functions[fn] || [];
    this.profile = profile;
    this.file = file;
    this.firstLine = firstLine;
    // Where inlined code has frames, each frame's line is its own function's.
    this.hasFrames = firstLine > 0 &&
      frameType.some((type, frame) => type === TYPE_INLINED && functions[frameFunction[frame]][2] === file);
    /** @type {Map<string, [string, string, string, number][]>} the functions with a first line, by file */
    this.byFile = new Map();
  }

  /**
   * The function that begins last at or before a line. Where functions end is not known.
   * @param {string} file
   * @param {number} line
   */
  functionAbove(file, line) {
    const known = this.byFile.get(file) || this.profile.head.functions.filter((entry) => entry[2] === file && entry[3]);
    this.byFile.set(file, known);
    let nearest = { label: '', line: 0 };
    for (const [label, , , first] of known) {
      if (first <= line && first > nearest.line) nearest = { label, line: first };
    }
    return nearest;
  }

  /**
   * Returns nothing for a line that is the function's own.
   * @param {number} frame
   */
  remark(frame) {
    const { file, firstLine, profile: { frameLine, frameInlinedFrom, frameType } } = this;
    const line = frameLine[frame];
    const mayBeForeign = line && firstLine && !this.hasFrames && frameType[frame] === TYPE_COMPILED;
    if (!frameInlinedFrom[frame] && !mayBeForeign) return '';

    const above = this.functionAbove(frameInlinedFrom[frame] || file, line);
    if (frameInlinedFrom[frame] || line < firstLine) {
      return `belongs to an inlined function${above.label && `, probably ${above.label}`}`;
    }
    // That function may also be nested in this one, and end before the line.
    return above.line > firstLine ? `may belong to an inlined function, ${above.label}` : '';
  }
}
