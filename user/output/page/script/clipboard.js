// SPDX-License-Identifier: GPL-2.0-only
// Copies names. It goes through the copy event, since navigator.clipboard is missing on a page that
// is served without TLS.
'use strict';

/**
 * @param {ClipboardEvent} event
 * @param {string} name
 */
function putOnClipboard(event, name) {
  if (!event.clipboardData) return;
  event.clipboardData.setData('text/plain', name);
  event.preventDefault();
  event.stopPropagation();
  announce(`Copied ${cutTo(name, 80)}`);
}

/** @param {string} name */
function copyName(name) {
  /** @param {ClipboardEvent} event */
  const put = (event) => putOnClipboard(event, name);
  document.addEventListener('copy', put, true);
  if (!document.execCommand('copy')) announce('The browser refuses to copy. Mark the name and press Ctrl-C.');
  document.removeEventListener('copy', put, true);
}

/**
 * Has Ctrl-C copy the name of the current function, unless the user has marked some text.
 * @param {Page} page
 */
function copyCurrentName(page) {
  document.addEventListener('copy', (event) => {
    const field = document.activeElement;
    const isInField = field instanceof HTMLInputElement && field.selectionStart !== field.selectionEnd;
    const isNumber = field instanceof HTMLInputElement && field.type === 'number';
    const fn = page.panel.hasFocus ? page.state.selected : page.view.currentFunction;
    if (fn >= 0 && !isInField && !isNumber && !String(getSelection())) putOnClipboard(event, page.profile.labels[fn]);
  });
}
