// What the pointer and the keys do to the time line.

const SHORTEST_DRAG = 4;
const KEY_STEPS = 50;

/** The slowest of the slow requests within reach of that time, or -1. */
function requestNear({requests}, time, reach) {
  let best = -1;
  const length = (row) => requests.end[row] - requests.begin[row];
  for (let row = 0; row < requests.rows; row++) {
    if (overlap(requests, row, time - reach, time + reach) > 0 && (best < 0 || length(row) > length(best))) best = row;
  }
  return best;
}

/** The moment that a place on a track stands for. On a track of many threads, it is that of the most active. */
function momentOn(line, track, time) {
  const {model} = line;
  const reach = (line.timeAt(1) - line.timeAt(0)) / 2;
  if (track?.thread) return momentNear(model, track.thread.id, time, reach);
  if (track?.type !== 'path') return null;
  const row = model.threads.map(({id}) => eventIn(model.path, id, time - reach, time + reach)).filter((one) => one >= 0)
      .sort((a, b) => overlap(model.path, b, time - reach, time + reach) - overlap(model.path, a, time - reach, time + reach))[0];
  return row === undefined ? null : [model.path.thread[row], Math.round(clamp(time, model.path.begin[row] + 1, model.path.end[row] - 1))];
}

function selectRequest(line, row) {
  const {begin, end} = line.model.requests;
  const range = [begin[row], Math.max(end[row], begin[row] + 1)];
  line.zoomTo(range, 1, {range});
}

function hoverText(line, track, time) {
  const {model} = line;
  const moment = momentOn(line, track, time);
  if (moment) return momentSummary(model, moment, describeMoment(model, moment));
  let text = null;
  if (track?.type === 'progress') {
    eachProgress(model, track.point, (from, to, visits) => {
      if (from < time && time <= to) text = `${counted(visits, 'visit')} from ${periodText([from, to])}: ${rateText(visits / (to - from))}`;
    });
  }
  const row = track?.type === 'requests' ? requestNear(model, time, line.timeAt(3) - line.timeAt(0)) : -1;
  if (row < 0) return text;
  const {point, begin, end, beginThread} = model.requests;
  return `${model.pointNames[point[row]]} took ${timeText(end[row] - begin[row])}, from ${instantText(begin[row])} ` +
      `on ${model.threads[beginThread[row]].title}. Click to select it.`;
}

function listenToPointer(line) {
  const {plot} = line;
  const place = (event) => {
    const {left, top} = plot.getBoundingClientRect();
    return {x: event.clientX - left, time: line.timeAt(event.clientX - left), track: line.trackAt(event.clientY - top)};
  };
  const click = ({track, time}) => {
    const request = track?.type === 'requests' ? requestNear(line.model, time, line.timeAt(3) - line.timeAt(0)) : -1;
    if (request >= 0) return selectRequest(line, request);
    const moment = momentOn(line, track, time);
    return moment ? line.goTo(moment) : update({moment: null});
  };
  let pressed = null;
  const release = () => {
    pressed = line.dragged = null;
    line.drawOverlay();
  };
  fill(plot, {
    onpointerdown: (event) => {
      if (event.button !== 0) return;
      pressed = place(event);
      plot.setPointerCapture(event.pointerId);
    },
    onpointermove: (event) => {
      const {x, time, track} = place(event);
      if (pressed && (line.dragged || Math.abs(x - pressed.x) >= SHORTEST_DRAG)) {
        line.dragged = [Math.floor(Math.min(time, pressed.time)), Math.floor(Math.max(time, pressed.time)) + 1];
        line.drawOverlay();
      }
      const text = line.dragged ? periodText(line.dragged) : hoverText(line, track, time);
      return text ? tooltip.show(event, text) : tooltip.hide();
    },
    onpointerup: () => {
      const [start, range] = [pressed, line.dragged];
      release();
      tooltip.hide();
      if (start) return range ? update({range}) : click(start);
    },
    onpointercancel: release,
    onpointerleave: () => tooltip.hide(),
    ondblclick: (event) => line.zoomBy(0.25, place(event).time),
    onwheel: (event) => {
      const [from, to] = line.period;
      const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
      if (event.ctrlKey || event.metaKey) line.zoomBy(2 ** clamp(event.deltaY / 100, -1, 1), place(event).time, {isStep: false});
      else if (sideways && state.zoom) update({zoom: line.fitted(from + sideways * (to - from) / plot.clientWidth, to - from)}, {isStep: false});
      else return;
      event.preventDefault();
    },
  }, []);
}

function listenToKeys(line) {
  const {model} = line;
  let anchor = null;
  const now = () => line.moment?.[1] ?? line.period[0];
  const track = () => line.current ?? line.tracks.find((one) => one.thread);
  const thread = () => track()?.thread?.id ?? line.moment?.[0] ?? line.seen[0].id;
  const up = (step) => () => {
    const next = line.tracks[clamp(line.tracks.indexOf(track()) + step, 0, line.tracks.length - 1)];
    if (!next) return;
    line.reveal(next);
    if (next.thread) line.goTo([next.thread.id, now()], {isStep: false});
    line.drawOverlay();
  };
  const along = (steps) => (event) => {
    const time = Math.round(clamp(now() + steps * Math.max(1, (line.period[1] - line.period[0]) / KEY_STEPS), 0, model.elapsed));
    anchor = event.shiftKey ? (state.range?.includes(anchor) ? anchor : now()) : null;
    if (anchor !== null) update({range: anchor === time ? null : [Math.min(anchor, time), Math.max(anchor, time)]}, {isStep: false});
    line.goTo([thread(), time], {isStep: false});
  };
  const hop = (direction) => () => {
    if (track()?.type === 'requests') {
      const {begin} = model.requests;
      const from = state.range?.[0] ?? (direction > 0 ? -1 : Infinity);
      const row = direction > 0 ? begin.findIndex((time) => time > from) : begin.findLastIndex((time) => time < from);
      return row >= 0 && selectRequest(line, row);
    }
    const moment = neighbourWait(model, line.moment ?? [thread(), now()], direction);
    return moment && line.goTo(moment, {isStep: false});
  };
  const follow = () => {
    const by = line.moment && describeMoment(model, line.moment).by;
    return by && line.goTo(by);
  };
  const zoomIn = () => (state.range && !state.zoom ? line.zoomTo(state.range) : line.zoomBy(0.5, now()));
  line.scroller.addEventListener('focus', () => {
    line.current = track() ?? null;
    line.drawOverlay();
  });
  onKeys(line.scroller, {
    ArrowUp: up(-1), ArrowDown: up(1), PageUp: up(-10), PageDown: up(10),
    ArrowLeft: along(-1), ArrowRight: along(1), Home: along(-Infinity), End: along(Infinity),
    '+': zoomIn, '=': zoomIn, '-': () => line.zoomBy(2, now()), '0': () => update({zoom: null}),
    '[': hop(-1), ']': hop(1), Enter: follow, ' ': () => track() && line.press(track(), true),
    Escape: () => update({range: null, moment: null, picked: null}),
  });
}
