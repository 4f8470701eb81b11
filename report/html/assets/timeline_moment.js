// One moment of one thread: what it was doing, and if it was waiting, what ended that.

/** As `Release` in samples.h. */
const [UNKNOWN, WAKER, CREATOR, OUTSIDE, COLLISION] = [0, 1, 2, 3, 4];
const hasWaker = (release) => release === WAKER || release === CREATOR || release === COLLISION;
/** A sample that is further from a wake says little of what the waker was doing. */
const NEAR_SAMPLE = 5000;

const instantText = (time) => `${(time / 1e6).toFixed(4)} s`;

function periodText([from, to]) {
  const decimals = clamp(8 - Math.floor(Math.log10(to - from)), 0, 6);
  return `${(from / 1e6).toFixed(decimals)} to ${(to / 1e6).toFixed(decimals)} s (${timeText(to - from)})`;
}

/** The thread's row with the highest score above zero, or -1. */
function bestRow(table, thread, scoreOf) {
  let [best, highest] = [-1, 0];
  for (let row = table.first[thread]; row < table.first[thread + 1]; row++) {
    const score = scoreOf(row);
    if (score > highest) [best, highest] = [row, score];
  }
  return best;
}

/** The event that fills most of the period. */
const eventIn = (events, thread, from, to) =>
  bestRow(events, thread, (row) => overlap(events, row, from, to) * events.filled[row] / (events.end[row] - events.begin[row]));

function sampleNear(model, thread, time) {
  const {events, doings} = model;
  const runs = (row) => doings.state[events.doing[row]] === RUNNING;
  return bestRow(events, thread, (row) => runs(row) && NEAR_SAMPLE + Math.min(0, overlap(events, row, time, time)));
}

/** The moment that a click means, when a pixel is `reach` wide: one inside what is most there. */
function momentNear(model, thread, time, reach) {
  const {events, wakes} = model;
  const [from, to] = [time - reach, time + reach];
  const row = eventIn(events, thread, from, to);
  const wake = bestRow(wakes, thread, (one) => overlap(wakes, one, from, to));
  const inside = (table, one) => [thread, Math.round(clamp(time, table.begin[one] + 1, table.end[one] - 1))];
  const runs = row >= 0 && model.doings.state[events.doing[row]] < BLOCKED;
  if (wake >= 0 && (!runs || overlap(wakes, wake, from, to) >= reach)) return inside(wakes, wake);
  return row < 0 ? [thread, Math.round(time)] : inside(events, row);
}

/**
 * `doing` from `begin` to `end`, if that is known, and for a wait who ended it: `by` is that thread's moment.
 * `isWaking` says that the thread is known to run, whatever the nearest samples say.
 */
function describeMoment(model, [thread, time, isWaking]) {
  const {events, wakes} = model;
  const wake = isWaking ? -1 : bestRow(wakes, thread, (row) => wakes.begin[row] <= time && time <= wakes.end[row]);
  const row = isWaking ? sampleNear(model, thread, time) : eventIn(events, thread, time - 1, time + 1);
  const blame = row >= 0 && events.cause[row] > 0 && {cause: events.cause[row], by: [events.causeThread[row], time]};
  if (wake < 0) {
    if (row < 0) return {isWaking};
    const doing = events.doing[row];
    return {doing, begin: events.begin[row], end: events.end[row], weight: events.filled[row], isIdle: model.doings.isIdle[doing], release: UNKNOWN, ...blame};
  }
  const release = wakes.release[wake];
  const by = hasWaker(release) && [wakes.waker[wake], wakes.released[wake], 1];
  const near = by ? sampleNear(model, by[0], by[1]) : -1;
  return {doing: wakes.doing[wake], begin: wakes.begin[wake], end: wakes.released[wake], queued: wakes.queued[wake], isIdle: wakes.isIdle[wake],
    isExact: true, release, by, cause: near >= 0 ? events.doing[near] : 0, ...(release === UNKNOWN && blame)};
}

const isWait = (model, about) => about.doing > 0 && (about.isExact || model.doings.state[about.doing] >= BLOCKED);

function doingText(model, about) {
  if (!about.doing) return about.isWaking ? 'running, with no sample near' : 'not seen';
  if (about.release === CREATOR) return 'starting';
  const kind = model.doings.kind[about.doing];
  const where = html('span', {class: 'code'}, whereabouts(model, about.doing));
  if (!isWait(model, about)) return [kind.name, kind === ACTIVITY.user ? ' ' : ' under ', where];
  const wait = `${about.isIdle ? 'idle, ' : ''}${kind.name.replace(/ wait$/, '')} wait`;
  const place = framesOf(model, about.doing).length > 0 && [' at ', where];
  return about.isExact ? [`${wait} of ${timeText(about.end - about.begin)}`, place] :
    [wait, place, `, in a sample that stands for ${timeText(about.weight)} of waiting`];
}

function endingText(model, about) {
  if (!isWait(model, about)) return null;
  const queued = about.queued >= 10 ? ` Then it waited ${timeText(about.queued)} for a core.` : '';
  if (about.release === OUTSIDE) return `Ended by a timer, a device or something outside the profile.${queued}`;
  if (!about.by) return 'What ended it was not seen.';
  const who = html('b', {}, model.threads[about.by[0]].title);
  const what = about.cause > 0 && [model.doings.state[about.cause] >= BLOCKED ? ', which was itself waiting at ' : ', which was running ',
    html('span', {class: 'code'}, whereabouts(model, about.cause))];
  if (about.release === UNKNOWN) return ['It waited for ', who, what, '.'];
  return [about.release === CREATOR ? 'Started by ' : 'Ended by ', who, ` at ${instantText(about.by[1])}`, what, `.${queued}`];
}

/** The moment of the thread's previous (-1) or next (+1) wait, or null. */
function neighbourWait(model, moment, direction) {
  const [thread, time] = moment;
  const about = describeMoment(model, moment);
  const [from, to] = isWait(model, about) ? [about.begin, about.end] : [time, time];
  const nearest = (table, waits) => {
    const middle = (row) => Math.round((table.begin[row] + table.end[row]) / 2);
    const distance = (row) => (direction > 0 ? table.begin[row] - to : from - (table.released ?? table.end)[row]);
    const isBeyond = (row) => (direction > 0 ? middle(row) > to : middle(row) < from) && (table.end[row] < time || table.begin[row] > time);
    const row = bestRow(table, thread, (one) => waits(one) && isBeyond(one) && 1 / (1 + Math.max(0, distance(one))));
    return row < 0 ? null : [thread, middle(row)];
  };
  return nearest(model.wakes, (row) => model.wakes.release[row] !== CREATOR) ?? nearest(model.events, (row) => model.doings.state[model.events.doing[row]] >= BLOCKED);
}

function momentSummary(model, moment, about) {
  return [
    html('p', {}, html('b', {}, model.threads[moment[0]].title), ` at ${instantText(moment[1])}: `, doingText(model, about)),
    isWait(model, about) && html('p', {class: 'ending'}, endingText(model, about)),
  ];
}

/** `goTo(moment)` chooses another. */
function momentPanel(model, moment, goTo) {
  const about = describeMoment(model, moment);
  const step = (text, to, key) => button(text, () => goTo(to), {disabled: !to && '', title: `Key: ${key}`});
  const callers = about.doing ? Array.from(framesOf(model, about.doing), (frame) => functionOf(model, frame)).reverse() : [];
  return [
    html('div', {class: 'said'}, momentSummary(model, moment, about),
        html('p', {class: 'trail note'}, callers.slice(0, 12).map((code, index) => [index > 0 && ' ← ', functionLink(model, code, 32)]))),
    html('div', {class: 'steps'}, step('Go to the waker', isWait(model, about) && about.by, 'Enter'),
        button('Select the wait', () => update({range: [about.begin, about.end]}), {disabled: !(isWait(model, about) && about.end > about.begin) && ''}),
        step('Previous wait', neighbourWait(model, moment, -1), '['), step('Next wait', neighbourWait(model, moment, 1), ']')),
  ];
}
