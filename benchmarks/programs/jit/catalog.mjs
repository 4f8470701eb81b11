// The main thread prices a basket while a worker packs the last one. It runs with no flag, so the steps are inlined.
// Arguments: seconds, then optionally a step and how much faster it is.
import { isMainThread, parentPort, Worker } from 'node:worker_threads';

const [seconds, faster, percent] = process.argv.slice(2);
const amount = (step, usual) => (step === faster ? (usual / 100) * (100 - percent) : usual);

function mix(seed, rounds) {
  for (let i = 0; i < rounds; i++) seed = (Math.imul(seed, 1664525) + i) | 0;
  return seed;
}

class Basket {
  items = Array.from({ length: 20 }, (_, id) => ({ id, name: `item ${id}`, cents: 37 * id }));

  price(rounds) {
    return mix(this.items.length, rounds);
  }

  // Its time is in V8's own code and in allocation.
  describe(copies) {
    let length = 0;
    for (let i = 0; i < copies; i++) length += JSON.parse(JSON.stringify(this.items)).length;
    return length;
  }
}

const pack = (order, rounds) => mix(order, rounds);

if (isMainThread) {
  const worker = new Worker(new URL(import.meta.url), { argv: process.argv.slice(2) });
  const basket = new Basket();
  const packed = () => new Promise((resolve) => worker.once('message', resolve));
  const begin = performance.now() + 400;
  let [now, first, units] = [0, 0, 0];
  for (let order = 1; now < begin + 1000 * seconds; ) {
    worker.postMessage(order);
    order = basket.price(amount('price', 1_200_000)) + basket.describe(amount('describe', 100));
    await packed();
    process.cpuUsage();
    now = performance.now();
    if (now > begin && units++ === 0) first = now;
  }
  console.log(`ns_per_unit ${Math.round((1e6 * (now - first)) / (units - 1))}`);
  await worker.terminate();
} else {
  parentPort.on('message', (order) => parentPort.postMessage(pack(order, amount('pack', 600_000))));
}
