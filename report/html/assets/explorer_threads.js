// Wall against CPU time, for each thread.

const USAGE_PARTS = [
  {colour: 'user', name: 'running'}, {colour: 'kernel', name: 'in the kernel'}, {colour: 'runqueue', name: 'waiting for a core'},
  {colour: 'throttled', name: 'throttled'}, {colour: 'blocked', name: 'blocked'},
];

/** In seconds, in the order of `USAGE_PARTS`. */
const countedUsage = (usage) => ({
  title: `${usage.label} ${usage.tid}`,
  parts: [usage.user_s, usage.kernel_s, usage.runqueue_s - usage.throttled_s, usage.throttled_s, usage.blocked_s],
});

function sampledUsage(model, thread) {
  const {events, doings} = model;
  const found = searchOf(model)?.doings;
  const parts = USAGE_PARTS.map(() => 0);
  eachInRange(events, thread.id, (row, share) => {
    const kind = doings.kind[events.doing[row]];
    if (isAllocation(kind) || (found && !found[events.doing[row]])) return;
    parts[kind.state === BLOCKED ? parts.length - 1 : kind.index] += share * events.weight[row] / 1e6;
  });
  return {title: thread.title, parts};
}

class ThreadsView {
  element = html('div', {id: 'threads'});
  limit = new RowLimit(32, () => this.draw());

  constructor(model) {
    this.model = model;
  }

  draw() {
    const {model} = this;
    const wall = ({parts}) => parts.reduce((sum, part) => sum + part);
    const cpu = ({parts}) => parts[0] + parts[1];
    const threads = (isNarrowed() ? chosenThreads(model).map((thread) => sampledUsage(model, thread)) : model.time.threads.map(countedUsage))
        .filter((thread) => wall(thread) > 0).sort((a, b) => cpu(b) - cpu(a));
    const longest = threads.reduce((most, thread) => Math.max(most, wall(thread)), 0);
    const rows = this.limit.cut(threads).map((thread) => html('tr', {}, nameCell(thread.title),
        numberCell(duration(wall(thread))), numberCell(duration(cpu(thread))),
        html('td', {class: 'wide'}, stackedBar(USAGE_PARTS.map(({colour, name}, index) =>
          ({value: thread.parts[index], colour, tip: `${name} ${duration(thread.parts[index])}`})), longest))));
    refill(this.element, note(isNarrowed() ? 'From the samples in the selection.' : 'As the kernel counted it.'),
        legend(USAGE_PARTS.filter((_, index) => threads.some(({parts}) => parts[index] > 0))),
        table('rows', ['Thread', '>Wall', '>CPU', ''], rows), this.limit.button(threads));
  }
}
