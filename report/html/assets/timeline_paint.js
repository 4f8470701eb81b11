// Paints tracks. Each column of pixels stacks the shares of its time.

const AXIS_HEIGHT = 20;
const TRACK_LETTER = 6.7;
const SHORTEST_CAPTION = 50;

function captionOf(model, doing, isIdle) {
  const {doings} = model;
  const write = () => [isIdle ? 'idle' : doings.state[doing] >= BLOCKED && doings.kind[doing].name,
    framesOf(model, doing).length > 0 && whereabouts(model, doing)].filter(Boolean).join(': ');
  return ((doings.captions ??= new Array(2 * doings.rows))[2 * doing + isIdle] ??= write());
}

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
  const channelsOf = (name) => colour(name).match(/\w\w/g).map((digits) => parseInt(digits, 16));
  const pixel = (channels) => new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
  const kinds = ACTIVITIES.filter((kind) => kind.colour).map((kind) => {
    const channels = channelsOf(kind.colour);
    const isDark = 0.3 * channels[0] + 0.6 * channels[1] + 0.1 * channels[2] < 135;
    const ink = kind === ACTIVITY.idle ? colour('muted') : isDark ? '#fff' : '#111';
    return {plain: pixel(channels), stripe: pixel(channels.map((value) => (kind.isHatched ? value + (255 - value) * 0.4 : value))), ink};
  });
  return {kinds, colour, pathPixel: pixel(channelsOf('text'))};
}

class TrackPainter {
  constructor(model, canvas, period, width, height) {
    const ratio = devicePixelRatio;
    Object.assign(canvas, {width: Math.round(width * ratio), height: Math.round(height * ratio)});
    Object.assign(this, {model, period, width, ratio, columns: canvas.width, context: canvas.getContext('2d'), palette: readPalette()});
    this.pixel = (period[1] - period[0]) / width;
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
    const coverage = new Coverage(this.period, this.columns);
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
    const rows = Math.round(height * ratio);
    const image = new ImageData(columns, rows);
    const pixels = new Uint32Array(image.data.buffer);
    const scales = new Float64Array(columns).map((_, x) => rows / wholeAt(x));
    const levels = new Float64Array(columns);
    const stripeWidth = Math.round(2 * ratio);
    layers.forEach((amounts, layer) => {
      const {plain, stripe} = this.palette.kinds[layer];
      for (let x = 0; x < columns; x++) {
        let y = Math.max(0, Math.round(levels[x])) | 0;
        levels[x] += amounts[x] * scales[x];
        for (const end = Math.min(rows, Math.round(levels[x])) | 0; y < end; y++) {
          pixels[(rows - 1 - y) * columns + x] = (x + rows - y) % (3 * stripeWidth) < stripeWidth ? stripe : plain;
        }
      }
    });
    this.context.putImageData(image, 0, Math.round(top * ratio));
  }

  wakeLayer(row) {
    const layer = this.layerOf[this.model.wakes.doing[row]];
    return this.model.wakes.isIdle[row] && layer !== ACTIVITY.unmatched.index ? ACTIVITY.idle.index : layer;
  }

  coverWakes(threads) {
    const coverage = new Coverage(this.period, this.columns);
    const {begin, released, end, blocked, queued, release, first} = this.model.wakes;
    for (const {id} of threads) {
      for (let row = first[id]; row < first[id + 1] && begin[row] < coverage.to; row++) {
        const layer = this.wakeLayer(row);
        if (release[row] !== CREATOR) coverage.add(layer, begin[row], released[row], blocked[row]);
        coverage.add(layer === ACTIVITY.unmatched.index ? layer : ACTIVITY.runqueue.index, released[row], end[row], queued[row]);
      }
    }
    return coverage.finish();
  }

  /**
   * Idle time shows only where there is room, or a few idle threads would flatten a busy one. Wakes would bring back
   * what the command's filters took out.
   */
  shares(threads, top, height) {
    const coverage = mergeWakes(this.cover(this.model.events, threads), this.coverWakes(this.model.isFiltered ? [] : threads), threads.length);
    const busy = coverage.sum(0, ACTIVITY.idle.index);
    const unmatched = threads.length > 1 ? coverage.layers[ACTIVITY.unmatched.index] : null;
    this.stack(coverage.layers, (x) => Math.max(1, busy[x] + (unmatched?.[x] ?? 0)), top, height);
    return coverage;
  }

  /** The stretches that have room for a caption, and that are mostly what `describe(row)` says: `{text, layer, filled}`. */
  stretches(table, {id}, describe) {
    const {pixel} = this;
    const isLong = ({begin, end, filled}) => end - begin >= SHORTEST_CAPTION * pixel && filled > 0.7 * (end - begin);
    const stretches = [];
    let last = null;
    for (let row = table.first[id]; row < table.first[id + 1] && table.begin[row] < this.period[1]; row++) {
      const part = table.end[row] > this.period[0] && describe(row);
      if (!part || part.layer >= ACTIVITY.unmatched.index) continue;
      if (last?.text !== part.text || table.begin[row] > last.end + 3 * pixel) {
        if (last && isLong(last)) stretches.push(last);
        last = {text: part.text, begin: table.begin[row], end: 0, filled: 0, layer: part.layer};
      }
      last.end = Math.max(last.end, table.end[row]);
      last.filled += part.filled;
    }
    return last && isLong(last) ? [...stretches, last] : stretches;
  }

  /** Those that are wide enough, each with its place and the text that fits. Of two that overlap, the first stays. */
  captions(stretches) {
    const captions = [];
    for (const {text, begin, end, layer} of stretches) {
      const [left, right] = [Math.max(0, this.x(begin)), Math.min(this.width, this.x(end))];
      if (right - left < SHORTEST_CAPTION || captions.some((other) => other.left < right - 4 && left < other.right - 4)) continue;
      const fitting = fittingName([text], (right - left - 8) / TRACK_LETTER);
      captions.push({left, right, layer, text: fitting, width: 8 + TRACK_LETTER * fitting.length});
    }
    return captions;
  }

  thread({thread, threads}, top, height) {
    const {events, wakes, doings, path, requests} = this.model;
    const coverage = this.shares(threads, top, height);
    const part = (doing, layer, filled) => ({text: captionOf(this.model, doing, layer === ACTIVITY.idle.index), layer, filled});
    const stretches = [
      ...this.stretches(wakes, thread, (row) => wakes.blocked[row] > this.pixel && wakes.release[row] !== CREATOR &&
          part(wakes.doing[row], this.wakeLayer(row), wakes.blocked[row])),
      ...this.stretches(events, thread, (row) => doings.state[events.doing[row]] !== QUEUED && 2 * events.filled[row] > events.end[row] - events.begin[row] &&
          part(events.doing[row], this.layerOf[events.doing[row]], events.filled[row])),
    ];
    const painted = coverage.sum();
    for (const {left, width, layer, text} of this.captions(stretches)) {
      const under = (amounts) => amounts.subarray(left * this.ratio, (left + width) * this.ratio).reduce((sum, amount) => sum + amount, 0);
      const isLegible = under(coverage.layer(layer)) > 0.9 * Math.max(under(painted), width * this.ratio);
      if (isLegible) this.text(this.palette.kinds[layer].ink, text, left + 4, top + height / 2);
    }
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
    const shares = this.cover(path, [thread]).sum();
    const image = new ImageData(this.columns, Math.round(3 * this.ratio));
    new Uint32Array(image.data.buffer).fill(this.palette.pathPixel);
    for (let pixel = 0; pixel < image.width * image.height; pixel++) image.data[4 * pixel + 3] = 255 * shares[pixel % this.columns];
    this.context.putImageData(image, 0, Math.round(top * this.ratio));
  }

  process({threads}, top, height) {
    this.shares(threads, top, height);
  }

  fold(track, top, height) {
    this.process(track, top, height);
  }

  path({threads}, top, height) {
    const {path} = this.model;
    this.stack(this.cover(path, threads).layers, () => 1, top, height);
    const stretches = threads.flatMap((thread) => this.stretches(path, thread, (row) => ({text: thread.label, layer: 0, filled: path.filled[row]})));
    for (const {left, width, text} of this.captions(stretches)) {
      this.rectangle('panel', left, top, 1, height);
      this.context.globalAlpha = 0.75;
      this.rectangle('panel', left + 2, top + height / 2 - 7, width - 3, 14);
      this.context.globalAlpha = 1;
      this.text(this.palette.colour('text'), text, left + 4, top + height / 2);
    }
  }

  cores(track, top, height) {
    const coverage = this.cover(this.model.events, track.threads);
    const layers = coverage.layers.slice(0, ACTIVITY.runqueue.index);
    const peak = Math.max(1, ...coverage.sum(0, ACTIVITY.runqueue.index));
    const whole = Math.min(this.model.time.cores || Infinity, track.threads.length, Math.ceil(peak - 0.1));
    this.stack(layers, () => whole, top, height);
    track.scale = String(whole);
  }

  /** A rate, and a mark for each visit where they are few. */
  progress(track, top, height) {
    const coverage = new Coverage(this.period, Math.round(this.width));
    const marks = [];
    eachProgress(this.model, track.point, (from, to, visits) => {
      coverage.add(0, from, to, visits);
      if (to > coverage.from && to <= coverage.to) marks.push({x: this.x(to), visits});
    });
    const rates = coverage.finish().sum();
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
