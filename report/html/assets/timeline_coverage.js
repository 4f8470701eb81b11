// From intervals of time to the shares of each column of pixels, so that nothing brief is lost when zoomed out.

/** How much of each column some things cover, in layers. Adding one takes the same time however long it is. */
class Coverage {
  /** With holes where nothing was added. */
  layers = [];

  constructor([from, to], columns) {
    Object.assign(this, {from, to, columns, scale: columns / (to - from)});
  }

  layer(index) {
    return (this.layers[index] ??= new Float64Array(this.columns + 2));
  }

  add(layer, begin, end, amount) {
    if (end <= this.from || begin >= this.to || end <= begin) return;
    const changes = this.layer(layer);
    this.#step(changes, (Math.max(begin, this.from) - this.from) * this.scale, amount / (end - begin));
    this.#step(changes, (Math.min(end, this.to) - this.from) * this.scale, -amount / (end - begin));
  }

  #step(changes, x, rate) {
    const column = x | 0;
    changes[column] += rate * (column + 1 - x);
    changes[column + 1] += rate * (x - column);
  }

  /** After the last `add`. */
  finish() {
    this.layers.forEach((layer) => {
      for (let column = 1; column < this.columns; column++) layer[column] += layer[column - 1];
    });
    return this;
  }

  /** For each column, the sum of the layers from `first` up to `last`. */
  sum(first = 0, last = Infinity) {
    const sums = new Float64Array(this.columns);
    this.layers.slice(first, last).forEach((layer) => {
      for (let column = 0; column < sums.length; column++) sums[column] += layer[column];
    });
    return sums;
  }
}

/**
 * Adds the waits that wakes recorded to those that samples saw. Wakes and running were where they are drawn. Sampled
 * waits are estimates, and get the room that is left of so many threads.
 */
function mergeWakes(sampled, exact, threadCount) {
  const [queued, idle] = [ACTIVITY.runqueue.index, ACTIVITY.idle.index];
  exact.layers.forEach((amounts, index) => {
    const layer = sampled.layer(index);
    for (let x = 0; x < layer.length; x++) layer[x] = Math.max(0, layer[x] - amounts[x]);
  });
  const [running, recorded, guessed] = [sampled.sum(0, queued), exact.sum(queued, idle + 1), sampled.sum(queued, idle)];
  const kept = guessed.map((amount, x) => (amount > 0 ? clamp((threadCount - running[x] - recorded[x]) / amount, 0, 1) : 1));
  sampled.layers.slice(queued, idle).forEach((layer) => {
    for (let x = 0; x < kept.length; x++) layer[x] *= kept[x];
  });
  exact.layers.forEach((amounts, index) => {
    const layer = sampled.layers[index];
    for (let x = 0; x < layer.length; x++) layer[x] += amounts[x];
  });
  return sampled;
}
