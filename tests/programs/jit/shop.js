// shop.js ROUNDS: serves for about that many milliseconds of CPU time, and exits with 3. It prints "ready" once warm.
// Half-way its orders change their shape, so V8 throws its optimized code away.
const fs = require('node:fs');

function mix(seed, rounds) {
  for (let i = 0; i < rounds; i++) seed = (Math.imul(seed, 1664525) + i) | 0; // mixes
  return seed;
}

class Shop {
  price(order) {
    return mix(order.id, 3000);
  }

  // Its name is made as the program runs, so V8 has none for it.
  ['ser' + 've'](rounds, extra) {
    for (let id = 1; id < 160 * rounds; id++) {
      this.sink = this.price({ ...extra, id }) + wrap(id);
      if (id % 16 === 0) process.cpuUsage();
    }
  }
}

const wrap = (id) => mix(id, 1000);

const shop = new Shop();
const half = process.argv[2] / 2;
shop.serve(Math.min(half, 200), {});
fs.writeSync(1, 'ready\n');
shop.serve(half - 200, {});
shop.serve(half, { gift: true });
process.exitCode = 3;
