// SPDX-License-Identifier: GPL-2.0-only
// An HTTP service that parses, sorts, renders and hashes, as a small shop's might.
// Usage: node service.js, which prints "ready PORT" and serves until it is asked for /quit
'use strict';

const crypto = require('crypto');
const http = require('http');

const catalog = {
  items: Array.from({length: 200}, (_, id) => (
    {id, title: `item <${id}> of the shop`, price: (id * 7919) % 1000, tags: [`tag${id % 7}`]})),

  async search(tag, limit) {
    await null;
    return this.items.filter(item => item.tags.includes(tag))
      .sort((a, b) => a.price - b.price).slice(0, limit);
  },
};

// By user, the oldest first
const sessions = new Map();

function escapeHtml(text) {
  return text.replace(/[<>&]/g, character => `&#${character.charCodeAt(0)};`);
}

function render(items) {
  return `<ul>${items.map(({title, price}) => `<li>${escapeHtml(title)}: ${price}</li>`).join('')}</ul>`;
}

// Sessions live long enough to be promoted, so there are full collections too.
function remember(order, page) {
  sessions.set(order.user, {order, page: page.split('<li>')});
  if (sessions.size > 2000) sessions.delete(sessions.keys().next().value);
}

async function handle(request, response) {
  const url = new URL(request.url, 'http://localhost');
  const chunks = [];

  if (url.pathname === '/quit') return response.end(() => process.exit());
  for await (const chunk of request) chunks.push(chunk);
  const order = JSON.parse(Buffer.concat(chunks));
  const page = render(await catalog.search(url.searchParams.get('tag'), order.limit));

  remember(order, page);
  response.setHeader('ETag', crypto.createHash('sha1').update(page).digest('hex'));
  response.end(JSON.stringify({page, user: order.user}));
}

const server = http.createServer(handle);
server.listen(0, '127.0.0.1', () => console.log(`ready ${server.address().port}`));
