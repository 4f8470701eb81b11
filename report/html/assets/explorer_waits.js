// Who waited for whom. Each wait has its causes beside it, so no lines cross however many share a cause.

const MOST_CAUSES = 4;
const LEAST_CAUSE_SHARE = 0.02;

function visitPlace(places, model, doing, thread, weight) {
  const id = model.doings.place[doing];
  if (!places.has(id)) places.set(id, {doing, weight: 0, threads: new Set(), causes: new Map(), wakers: new Set()});
  const place = places.get(id);
  place.weight += weight;
  place.threads.add(thread);
  return place;
}

/** Heaviest first. */
function selectedWaits(model) {
  const {events, wakes, doings} = model;
  const threads = chosenThreads(model);
  const found = searchOf(model)?.doings;
  const places = new Map();
  for (const {id} of threads) {
    eachInRange(events, id, (row, share) => {
      const doing = events.doing[row];
      if (doings.state[doing] < BLOCKED || (found && !found[doing])) return;
      const weight = share * events.weight[row];
      const {causes} = visitPlace(places, model, doing, id, weight);
      if (events.cause[row] > 0) visitPlace(causes, model, events.cause[row], events.causeThread[row], weight);
    });
  }
  for (const {id} of threads) {
    eachInRange(wakes, id, (row) => {
      if (hasWaker(wakes.release[row])) places.get(doings.place[wakes.doing[row]])?.wakers.add(wakes.waker[row]);
    });
  }
  return [...places.values()].sort(byWeight);
}

/** Such as `8 × postgres, pgbench`. */
function threadsText(model, ids) {
  const counts = new Map();
  for (const id of ids) counts.set(model.threads[id].root, (counts.get(model.threads[id].root) ?? 0) + 1);
  const names = [...counts].sort((a, b) => b[1] - a[1]).map(([name, count]) => (count > 1 ? `${count} × ${name}` : name));
  return names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
}

function placeLine(model, place, figure, whole) {
  const kind = model.doings.kind[place.doing];
  const shownKind = kind.state === BLOCKED ? kind : ACTIVITY.user;
  const where = whereabouts(model, place.doing);
  const stack = Array.from(framesOf(model, place.doing), (frame) => fittingName(functionOf(model, frame).names, 80)).reverse();
  const frame = ownFrameOf(model, place.doing);
  return html('div', {class: 'place', title: [where, '', ...stack.slice(0, 30)].join('\n')},
      html('b', {class: 'number'}, figure),
      frame === undefined ? html('span', {class: 'code'}, where) : button(where, () => showCallers(functionOf(model, frame)), {class: 'link code'}),
      stackedBar([{value: place.weight, colour: shownKind.colour, tip: timeText(place.weight)}], whole),
      html('p', {class: 'note clipped'}, `${shownKind.name} · ${threadsText(model, place.threads)}`));
}

const NO_CAUSE = {disk: 'It waited for the disk.', page_fault: 'It waited for the disk.', sleep: 'It waited for a timer.'};

function uncausedText(model, wait) {
  if (wait.wakers.size > 0) return `Woken by ${threadsText(model, wait.wakers)}. Click such a wait on the time line to follow it.`;
  return NO_CAUSE[model.doings.kind[wait.doing].label] ?? 'No holder or waker was seen.';
}

function waitRow(model, wait, heaviest) {
  const causes = [...wait.causes.values()].sort(byWeight);
  const shown = causes.slice(0, MOST_CAUSES).filter((cause) => cause.weight >= LEAST_CAUSE_SHARE * wait.weight);
  const sum = (places) => places.reduce((total, place) => total + place.weight, 0);
  const rest = [[sum(causes) - sum(shown), `in ${counted(causes.length - shown.length, 'other place')}`],
    [wait.weight - sum(causes), 'with no holder or waker seen']].filter(([weight]) => weight >= wait.weight / 100);
  return html('div', {class: 'wait'}, placeLine(model, wait, timeText(wait.weight), heaviest),
      html('div', {class: 'causes'}, shown.map((cause) => placeLine(model, cause, shareText(cause.weight, wait.weight, 0), wait.weight)),
          rest.length > 0 && note(causes.length === 0 ? uncausedText(model, wait) :
            rest.map(([weight, text]) => `${shareText(weight, wait.weight, 0)} ${text}`).join('; '))));
}

function deadlockNote(cycle) {
  const steps = cycle.map(({name, tid, where}) => `${name} ${tid} (${where})`);
  return html('p', {class: 'warning'}, `deadlock: ${steps.join(' waits for ')} waits for ${cycle[0].name} ${cycle[0].tid}.`);
}

class WaitsView {
  element = html('div', {id: 'waits'});
  limit = new RowLimit(8, () => this.draw());

  constructor(model) {
    this.model = model;
  }

  draw() {
    const {model} = this;
    const waits = selectedWaits(model);
    const [stuck, idle] = [BLOCKED, IDLE].map((wanted) => waits.filter((wait) => model.doings.state[wait.doing] === wanted));
    const rows = (list) => this.limit.cut(list).map((wait) => waitRow(model, wait, list[0].weight));
    refill(this.element,
        model.origin === 'run' && note('These are the waits that ended. ', recordCommand(), ' shows all, with their causes.'),
        model.time.waits.deadlocks.map((cycle) => deadlockNote(cycle)),
        stuck.length === 0 ? note('No wait held work up.') :
          html('div', {class: 'wait heads'}, note('Threads waited here'), note('while the holder or waker was here')),
        rows(stuck),
        idle.length > 0 && html('details', {open: this.element.querySelector('details')?.open ? '' : null},
            html('summary', {}, 'Idle: waiting for work, or for a child to end'), rows(idle)),
        this.limit.button(stuck.length > idle.length ? stuck : idle));
  }
}
