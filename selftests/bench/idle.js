// SPDX-License-Identifier: GPL-2.0-only
// Compiles many functions, makes the file "idle", and then only serves a timer until that file is
// removed. With "compile", the timer compiles one more function each time.
// Usage: node idle.js COUNT [compile]
'use strict';

const fs = require('fs');

require('./functions.js');
fs.writeFileSync('idle', '');

let ticks = 0;
setInterval(() => {
  if (!fs.existsSync('idle')) process.exit();
  if (process.argv[3] === 'compile') new Function(`return ${ticks++}`)();
}, 100);
