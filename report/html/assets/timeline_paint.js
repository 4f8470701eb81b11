// Paints tracks. Each column of pixels stacks the shares of its time, so nothing brief is lost when zoomed out.

const AXIS_HEIGHT = 20;
const TRACK_LETTER = 6.7;

/** Round times, about a hundred pixels apart. */
function timeTicks([from, to], width) {
  const least = Math.max(1, 100 * (to - from) / width);
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  const decimals = Math.max(0, 6 - Math.floor(Math.log10(step)));
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time < to; time += step) ticks.push({time, text: `${(time / 1e6).toFixed(decimals)} s`});
  return ticks;
}

function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const pixel = (channels) => new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
  const kinds = ACTIVITIES.filter((kind) => kind.colour).map((kind) => {
    const channels = colour(kind.colour).match(/\w\w/g).map((digits) => parseInt(digits, 16));
    const isDark = 0.3 * channels[0] + 0.6 * channels[1] + 0.1 * channels[2] < 135;
    const ink = kind === ACTIVITY.idle ? colour('muted') : isDark ? '#fff' : '#111';
    return {plain: pixel(channels), stripe: pixel(channels.map((value) => (kind.isHatched ? value + (255 - value) * 0.4 : value))), ink};
  });
  return {kinds, colour};
}

/** How much of each column of pixels some things cover, in layers. Adding one takes the same time however long it is. */
class Coverage {
  constructor([from, to], columns, layers) {
    Object.assign(this, {from, to, columns, scale: columns / (to - from)});
    this.layers = Array.from({length: layers}, () => new Float64Array(columns + 2));
  }

  add(layer, begin, end, amount) {
    if (end <= this.from || begin >= this.to || end <= begin) return;
    this.#step(this.layers[layer], (Math.max(begin, this.from) - this.from) * this.scale, amount / (end - begin));
    this.#step(this.layers[layer], (Math.min(end, this.to) - this.from) * this.scale, -amount / (end - begin));
  }

  #step(changes, x, rate) {
    const column = x | 0;
    changes[column] += rate * (column + 1 - x);
    changes[column + 1] += rate * (x - column);
  }

  finish() {
    for (const layer of this.layers) {
      for (let column = 1; column < this.columns; column++) layer[column] += layer[column - 1];
    }
    return this.layers;
  }
}

class TrackPainter {
  constructor(model, canvas, period, width, height) {
    const ratio = devicePixelRatio;
    Object.assign(canvas, {width: Math.round(width * ratio), height: Math.round(height * ratio)});
    Object.assign(this, {model, period, width, ratio, columns: canvas.width, context: canvas.getContext('2d'), palette: readPalette()});
    this.context.scale(ratio, ratio);
    this.context.font = `11px ${this.palette.colour('mono')}`;
    this.context.textBaseline = 'middle';
    const found = searchOf(model)?.doings;
    this.layerOf = Uint8Array.from(model.doings.kind, (kind, doing) =>
      (isAllocation(kind) ? kind : found && !found[doing] ? ACTIVITY.unmatched : model.doings.state[doing] === IDLE ? ACTIVITY.idle : kind).index);
  }

  x(time) {
    return (time - this.period[0]) * this.width / (this.period[1] - this.period[0]);
  }

  rectangle(colour, x, y, width, height) {
    this.context.fillStyle = this.palette.colour(colour);
    this.context.fillRect(x, y, width, height);
  }

  text(colour, text, x, y) {
    this.context.fillStyle = colour;
    this.context.fillText(text, x, y);
  }

  cover(events, threads) {
    const coverage = new Coverage(this.period, this.columns, ACTIVITIES.length);
    const {begin, end, filled, doing, first} = events;
    for (const {id} of threads) {
      for (let row = first[id]; row < first[id + 1] && begin[row] < coverage.to; row++) {
        coverage.add(this.layerOf[doing[row]], begin[row], end[row], filled[row]);
      }
    }
    return coverage.finish();
  }

  /** Stacks the layers from the bottom. `wholeAt(column)` is the amount that fills the track. */
  stack(layers, wholeAt, top, height) {
    const {columns, ratio} = this;
    const image = new ImageData(columns, Math.round(height * ratio));
    const pixels = new Uint32Array(image.data.buffer);
    const colours = this.palette.kinds.slice(0, layers.length);
    for (let x = 0; x < columns; x++) {
      const scale = image.height / wholeAt(x);
      for (let [layer, level, y] = [0, 0, 0]; layer < colours.length; layer++) {
        level += layers[layer][x] * scale;
        for (; y < level - 0.5 && y < image.height; y++) {
          pixels[(image.height - 1 - y) * columns + x] = (x + image.height - y) % (6 * ratio) < 2 * ratio ? colours[layer].stripe : colours[layer].plain;
        }
      }
    }
    this.context.putImageData(image, 0, Math.round(top * ratio));
  }

  /** Idle time shows only where there is room, or a few idle threads would flatten a busy one. */
  shares(events, threads, top, height) {
    const layers = this.cover(events, threads);
    const busy = layers.slice(0, ACTIVITY.idle.index);
    const queued = layers[ACTIVITY.runqueue.index];
    this.stack(layers, (x) => {
      let sum = 0;
      for (const layer of busy) sum += layer[x];
      const excess = clamp(sum - threads.length, 0, queued[x]);
      queued[x] -= excess;
      return Math.max(1, sum - excess + (threads.length > 1 ? layers[ACTIVITY.unmatched.index][x] : 0));
    }, top, height);
  }

  /** Writes on each stretch that is long enough what `describe(row)` says of all its events. */
  label(events, thread, describe, middle) {
    let stretch = null;
    const write = () => {
      if (!stretch) return;
      const [left, right] = [Math.max(0, this.x(stretch.begin)), Math.min(this.width, this.x(stretch.end))];
      if (right - left < 50) return;
      this.text(this.palette.kinds[stretch.layer].ink, fittingName([stretch.text], (right - left - 8) / TRACK_LETTER), left + 4, middle);
    };
    const pixel = (this.period[1] - this.period[0]) / this.width;
    for (let row = events.first[thread.id]; row < events.first[thread.id + 1] && events.begin[row] < this.period[1]; row++) {
      const layer = this.layerOf[events.doing[row]];
      const text = events.end[row] > this.period[0] && layer < ACTIVITY.unmatched.index &&
          2 * events.filled[row] > events.end[row] - events.begin[row] && describe(row);
      if (!text) continue;
      if (stretch?.text !== text || events.begin[row] > stretch.end + 20 * pixel) {
        write();
        stretch = {text, layer, begin: events.begin[row], end: 0};
      }
      stretch.end = Math.max(stretch.end, events.end[row]);
    }
    write();
  }

  thread({thread, threads}, top, height) {
    const {events, doings, path, requests} = this.model;
    this.shares(events, threads, top, height);
    doings.captions ??= new Array(doings.rows);
    const caption = (doing) => (doings.state[doing] === QUEUED ? '' :
      (doings.state[doing] === RUNNING ? '' : `${(doings.state[doing] === IDLE ? ACTIVITY.idle : doings.kind[doing]).name}: `) + whereabouts(this.model, doing));
    this.label(events, thread, (row) => (doings.captions[events.doing[row]] ??= caption(events.doing[row])), top + height / 2);
    this.markPath(path, thread, top + height);
    for (let row = 0; row < requests.rows; row++) {
      if (requests.beginThread[row] !== thread.id && requests.endThread[row] !== thread.id) continue;
      const left = this.x(requests.begin[row]);
      if (this.x(requests.end[row]) - left > 3) this.rectangle('contention', left, top, this.x(requests.end[row]) - left, 2);
    }
  }

  /** A line under the track, which is fainter where the path only passes through. */
  markPath(path, thread, top) {
    if (path.first[thread.id] === path.first[thread.id + 1]) return;
    const layers = this.cover(path, [thread]);
    const image = new ImageData(this.columns, Math.round(3 * this.ratio));
    const channels = this.palette.colour('text').match(/\w\w/g).map((digits) => parseInt(digits, 16));
    for (let x = 0; x < this.columns; x++) {
      const share = layers.reduce((sum, layer) => sum + layer[x], 0);
      for (let y = 0; y < image.height && share > 0.01; y++) image.data.set([...channels, 255 * share], 4 * (y * this.columns + x));
    }
    this.context.putImageData(image, 0, Math.round(top * this.ratio));
  }

  process({threads}, top, height) {
    this.shares(this.model.events, threads, top, height);
  }

  fold(track, top, height) {
    this.process(track, top, height);
  }

  path({threads}, top, height) {
    this.shares(this.model.path, threads, top, height);
    for (const thread of threads) this.label(this.model.path, thread, () => thread.label, top + height / 2);
  }

  cores(track, top, height) {
    const layers = this.cover(this.model.events, track.threads).slice(0, ACTIVITY.runqueue.index);
    const peak = layers[0].reduce((most, user, x) => Math.max(most, user + layers[1][x]), 1);
    const whole = Math.min(this.model.time.cores || Infinity, Math.ceil(peak - 0.1));
    this.stack(layers, () => whole, top, height);
    track.scale = String(whole);
  }

  /** A rate, and a mark for each visit where they are few. */
  progress(track, top, height) {
    const coverage = new Coverage(this.period, Math.round(this.width), 1);
    const marks = [];
    eachProgress(this.model, track.point, (from, to, visits) => {
      coverage.add(0, from, to, visits);
      if (to > coverage.from && to <= coverage.to) marks.push({x: this.x(to), visits});
    });
    const [rates] = coverage.finish();
    const peak = Math.max(...rates, 1e-12);
    this.context.globalAlpha = 0.55;
    this.context.fillStyle = this.palette.colour('pays');
    rates.forEach((rate, x) => this.context.fillRect(x, top + height, 1, -height * rate / peak));
    this.context.globalAlpha = 1;
    if (marks.length < this.width / 4 && marks.every(({visits}) => visits === 1)) marks.forEach(({x}) => this.rectangle('pays', x - 1, top, 1.5, height));
    track.scale = `${rateText(peak)}`;
  }

  /** The slower, the taller. */
  requests(track, top, height) {
    const {begin, end, rows} = this.model.requests;
    const slowest = end.reduce((most, time, row) => Math.max(most, time - begin[row]), 1);
    for (let row = 0; row < rows; row++) {
      const tall = Math.max(3, height * (end[row] - begin[row]) / slowest);
      const [left, right] = [Math.max(-2, this.x(begin[row])), Math.min(this.width + 2, this.x(end[row]))];
      if (right >= left) this.rectangle('contention', left, top + height - tall, Math.max(2, right - left), tall);
    }
    track.scale = timeText(slowest);
  }

  /** Clears what has scrolled under the pinned tracks. */
  axis(pinnedHeight) {
    this.context.clearRect(0, 0, this.width, pinnedHeight);
    for (const {time, text} of timeTicks(this.period, this.width)) {
      this.rectangle('plain', Math.round(this.x(time)), 3, 1, AXIS_HEIGHT - 5);
      if (this.x(time) + TRACK_LETTER * text.length + 4 < this.width) this.text(this.palette.colour('muted'), text, this.x(time) + 4, 9);
    }
    this.rectangle('rule', 0, pinnedHeight - 2, this.width, 1);
  }
}

const rateText = (perMicrosecond) => `${(perMicrosecond * 1e6).toLocaleString('en', {maximumSignificantDigits: 3})}/s`;
