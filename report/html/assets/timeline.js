// The time line. Only the tracks in sight exist, so a build of thousands of processes costs no more than a screenful.

const PINNED_PITCH = 26;
const SHORTEST_PERIOD = 20;

class TimeLine {
  labels = html('div', {class: 'labels'});
  canvas = html('canvas');
  overlay = svg('svg', {class: 'overlay'});
  plot = html('div', {class: 'plot'}, this.canvas, this.overlay);
  sight = html('div', {class: 'sight'}, this.labels, this.plot);
  extent = html('div', {}, this.sight);
  scroller = html('div', {class: 'tracks', tabindex: 0, role: 'application', 'aria-label': 'Time line', 'aria-describedby': 'time-line-keys'}, this.extent);
  tools = html('div', {class: 'tools', tabindex: -1});
  key = html('div');
  details = html('div', {id: 'moment', tabindex: -1, 'aria-live': 'polite'});
  element = html('div', {id: 'time-line', class: 'panel'}, html('div', {class: 'head'}, this.key, this.tools), this.scroller, this.details);
  /** The track that the keys act on, and the range that is being dragged out. */
  current = null;
  dragged = null;

  constructor(model) {
    this.model = model;
    this.seen = surveyThreads(model);
    const doings = new Set(model.events.doing);
    model.wakes.doing.forEach((doing, row) => model.wakes.isIdle[row] || model.wakes.release[row] === CREATOR || doings.add(doing));
    const kinds = new Set(Array.from(doings, (doing) => (model.doings.state[doing] === IDLE ? ACTIVITY.idle : model.doings.kind[doing])));
    this.key.append(fill(legend(ACTIVITIES.filter((kind) => kind.colour && kinds.has(kind))), {},
        [model.path.rows > 0 && html('span', {}, html('i', {class: 'underline'}), 'on the critical path')]));
    listenToPointer(this);
    listenToKeys(this);
    watch(['threads', 'unfolded', 'measure'], () => this.arrange());
    watch(['threads', 'unfolded', 'measure', 'search', 'zoom', 'picked'], () => this.paint());
    watch(['range', 'zoom'], () => this.drawTools());
    watch(['moment', 'search'], () => this.drawMoment());
    watch(['range', 'moment'], () => this.drawOverlay());
    this.scroller.addEventListener('scroll', () => this.paint());
    document.addEventListener('themechange', () => this.paint());
    new ResizeObserver(() => requestAnimationFrame(() => this.size !== this.measure() && this.paint())).observe(this.scroller);
  }

  get period() {
    return state.zoom ?? [0, this.model.elapsed];
  }

  get moment() {
    return state.moment?.length >= 2 && this.model.threads[state.moment[0]] ? state.moment : null;
  }

  measure() {
    return `${this.scroller.clientWidth} ${this.scroller.clientHeight}`;
  }

  timeAt(x) {
    const [from, to] = this.period;
    return from + (to - from) * clamp(x / this.plot.clientWidth, 0, 1);
  }

  topOf(track) {
    return track.top - (track.isPinned ? 0 : this.scroller.scrollTop);
  }

  trackAt(y) {
    return this.tracks.find((track) => y >= this.topOf(track) && y < this.topOf(track) + track.pitch);
  }

  trackOf(thread) {
    return this.tracks.find((track) => track.thread?.id === thread);
  }

  arrange() {
    const {pinned, scrolling} = listTracks(this.model, this.seen);
    const pitch = scrolling.length > 12 ? 19 : 26;
    this.pinnedHeight = AXIS_HEIGHT + PINNED_PITCH * pinned.length + 4;
    pinned.forEach((track, index) => Object.assign(track, {isPinned: true, pitch: PINNED_PITCH, top: AXIS_HEIGHT + index * PINNED_PITCH}));
    scrolling.forEach((track, index) => Object.assign(track, {pitch, top: this.pinnedHeight + index * pitch}));
    this.tracks = [...pinned, ...scrolling];
    this.current = this.tracks.find((track) => track.type === this.current?.type && track.id === this.current.id) ?? null;
    const height = this.pinnedHeight + pitch * scrolling.length;
    this.extent.style.height = this.scroller.style.maxHeight = `${height}px`;
    this.scroller.style.height = `${Math.min(height, Math.max(this.pinnedHeight + 6 * pitch, Math.round(0.42 * innerHeight)))}px`;
  }

  label(track, picked) {
    const canPick = track.type === 'thread' || track.type === 'process';
    const isPicked = canPick ? track.threads.every((thread) => picked.has(thread.id)) : track.type === 'path' && state.measure === MEASURE.path.key;
    const attributes = {
      class: `label ${track.type}${track.isInner ? ' inner' : ''}${track.isPinned ? ' pinned' : ''}${isPicked ? ' picked' : ''}`,
      style: `top: ${this.topOf(track)}px; height: ${track.pitch}px`, title: track.thread?.command || track.name,
      onclick: (event) => this.press(track, event.ctrlKey || event.metaKey || event.shiftKey),
    };
    return html('div', attributes, html('span', {class: 'clipped'}, track.name), html('small', {}, track.scale ?? (track.id > 0 ? String(track.id) : '')));
  }

  paint() {
    const [width, height] = [this.plot.clientWidth, this.scroller.clientHeight];
    if (width <= 0) return;
    this.size = this.measure();
    this.sight.style.height = `${height}px`;
    this.painter = new TrackPainter(this.model, this.canvas, this.period, width, height);
    const picked = new Set(state.picked);
    const inSight = this.tracks.filter((track) => !track.isPinned && this.topOf(track) + track.pitch > this.pinnedHeight && this.topOf(track) < height);
    const pinned = this.tracks.filter((track) => track.isPinned);
    const paintTrack = (track) => {
      this.painter[track.type](track, this.topOf(track) + 1, track.pitch - (this.model.path.rows > 0 || track.isPinned ? 5 : 3));
      if (picked.size > 0 && !track.isPinned && !track.threads.some((thread) => picked.has(thread.id))) {
        this.painter.context.globalAlpha = 0.75;
        this.painter.rectangle('panel', 0, this.topOf(track), width, track.pitch);
        this.painter.context.globalAlpha = 1;
      }
    };
    inSight.forEach(paintTrack);
    this.painter.axis(this.pinnedHeight);
    pinned.forEach(paintTrack);
    this.labels.replaceChildren(...inSight.map((track) => this.label(track, picked)),
        html('div', {class: 'cover', style: `height: ${this.pinnedHeight}px`}), ...pinned.map((track) => this.label(track, picked)));
    this.drawOverlay();
  }

  /** The range, the moment, and an arrow from what ended its wait. */
  drawOverlay() {
    if (!this.painter) return;
    const {width} = this.painter;
    const x = (time) => clamp(this.painter.x(time), -10, width + 10);
    const isInSight = (track) => track && (track.isPinned || this.topOf(track) >= this.pinnedHeight - 2);
    const middle = (track) => Math.max(this.pinnedHeight, this.topOf(track) + track.pitch / 2 - 1);
    const range = this.dragged ?? state.range;
    const parts = [
      range && [[-10, x(range[0])], [x(range[1]), width + 10]].map(([left, right]) => svg('rect', {class: 'outside', x: left, width: right - left, height: '100%'})),
      range?.map((time) => svg('line', {class: 'edge', x1: x(time), x2: x(time), y2: '100%'})),
      isInSight(this.current) && svg('rect', {class: 'current', y: this.topOf(this.current), width, height: this.current.pitch - 1}),
    ];
    if (this.moment) {
      const about = describeMoment(this.model, this.moment);
      const [track, waker] = [this.trackOf(this.moment[0]), about.by && this.trackOf(about.by[0])];
      const [left, right] = (isWait(this.model, about) ? [about.begin, about.end] : [this.moment[1], this.moment[1]]).map(x);
      parts.push(svg('line', {class: 'cursor', x1: x(this.moment[1]), x2: x(this.moment[1]), y2: '100%'}),
          isInSight(track) && svg('rect', {class: 'chosen', x: left - 2, y: this.topOf(track), width: right - left + 4, height: track.pitch - 2, rx: 2}));
      if (track && waker) {
        const [at, from, to] = [x(about.by[1]), middle(waker), middle(track)];
        const tip = Math.sign(from - to) * 8;
        parts.push(svg('path', {class: 'arrow', d: `M${at - 3} ${from}a3 3 0 1 0 6 0a3 3 0 1 0 -6 0M${at} ${from}V${to}l-4 ${tip}h8z`}));
      }
    }
    refill(this.overlay, parts.filter(Boolean));
  }

  drawTools() {
    const [from, to] = this.period;
    const middle = () => (state.range ? (state.range[0] + state.range[1]) / 2 : this.moment?.[1] ?? (from + to) / 2);
    const tool = (text, isOn, act, attributes) => button(text, act, {disabled: !isOn && '', ...attributes});
    refill(this.tools, tool('Zoom to range', state.range, () => this.zoomTo(state.range)),
        tool('+', to - from > SHORTEST_PERIOD, () => this.zoomBy(0.5, middle()), {'aria-label': 'Zoom in'}),
        tool('−', state.zoom, () => this.zoomBy(2, middle()), {'aria-label': 'Zoom out'}),
        tool('Whole run', state.zoom, () => update({zoom: null})));
  }

  drawMoment() {
    const track = this.moment && this.trackOf(this.moment[0]);
    if (track) this.reveal(track);
    const {grain} = this.model;
    refill(this.details, this.moment ? momentPanel(this.model, this.moment, (moment) => this.goTo(moment)) : html('div', {class: 'said'},
        note('Drag to select a range. Click a wait to see what ended it, or a name to pick its thread. Ctrl and the wheel zoom.',
            grain > 0 && ` To fit the page, times are good to ${timeText(grain)}.`),
        html('p', {id: 'time-line-keys', class: 'note'},
            'Keys: arrows move, with Shift they select, + and − zoom, [ and ] find waits, Enter goes to the waker, Space picks, Esc clears.')));
  }

  reveal(track) {
    this.current = track;
    if (track.isPinned) return;
    const {scrollTop, clientHeight} = this.scroller;
    this.scroller.scrollTop = clamp(scrollTop, track.top + track.pitch - clientHeight, track.top - this.pinnedHeight);
  }

  /** The period as it can be shown: inside the run, and null for all of it. */
  fitted(from, length) {
    const shown = Math.round(Math.max(length, SHORTEST_PERIOD));
    const begin = Math.round(clamp(from, 0, this.model.elapsed - shown));
    return shown >= this.model.elapsed ? null : [begin, begin + shown];
  }

  zoomTo([from, to], margin = 0.05, changes = {}) {
    update({zoom: this.fitted(from - margin * (to - from), (1 + 2 * margin) * (to - from)), ...changes});
  }

  zoomBy(factor, time, options) {
    const [from, to] = this.period;
    const fixed = clamp(time, from, to);
    update({zoom: this.fitted(fixed - (fixed - from) * factor, (to - from) * factor)}, options);
  }

  /** Shows whatever hides that moment. */
  goTo(moment, options) {
    const [from, to] = this.period;
    const thread = this.model.threads[moment[0]];
    update({
      moment,
      ...((moment[1] < from || moment[1] > to) && {zoom: this.fitted(moment[1] - (to - from) / 2, to - from)}),
      ...(!threadsMatching(this.model, state.threads).includes(thread) && {threads: ''}),
      ...(this.tracks.some((track) => track.type === 'fold' && track.threads.includes(thread)) && {unfolded: true}),
    }, options);
  }

  /** What a click on a track's name does. */
  press(track, adds) {
    if (track.type === 'fold') return update({unfolded: !state.unfolded});
    if (track.type === 'path') return update({measure: state.measure === MEASURE.path.key ? '' : MEASURE.path.key});
    if (track.isPinned) return;
    const [ids, before] = [track.threads.map((thread) => thread.id), state.picked ?? []];
    const others = before.filter((id) => !ids.includes(id));
    const wasPicked = before.length - others.length === ids.length && (adds || others.length === 0);
    const picked = [...(adds ? others : []), ...(wasPicked ? [] : ids)];
    update({picked: picked.length > 0 ? picked : null});
  }
}
