// Where the time went: threads, waits and functions.

const STATES = [
  ['user', 'running'], ['kernel', 'in the kernel'], ['runqueue', 'waiting for a core'], ['throttled', 'throttled'],
  ['blocked', 'blocked'],
];
const PLACE_PITCH = 58;
const PLACE_MIDDLE = 25;
const MOST_WAITS = 8;
const MOST_CAUSES = 4;

function stackedBar(parts, whole) {
  const shown = parts.filter(({value}) => value > whole / 1000);
  return html('td', {class: 'wide'}, html('div', {class: 'stack', role: 'img', 'aria-label': shown.map(({tip}) => tip).join(', ')},
      shown.map(({value, colour, tip}) =>
        html('span', {title: tip, style: `width: ${100 * value / whole}%; background: var(--${colour})`}))));
}

function legend(entries) {
  return html('div', {class: 'legend'}, entries.map(([colour, name]) =>
    html('span', {}, html('i', {style: `background: var(--${colour})`}), name)));
}

function threadsSection({time: {threads, verdict}, thread_count: count}, withVerdict) {
  if (threads.length === 0) return false;
  const wall = (thread) => thread.cpu_s + thread.runqueue_s + thread.blocked_s;
  const seconds = (thread, state) => thread[`${state}_s`] - (state === 'runqueue' ? thread.throttled_s : 0);
  const longest = Math.max(...threads.map(wall));
  const rows = threads.map((thread) => html('tr', {}, nameCell(`${thread.name} ${thread.tid}`),
      numberCell(duration(wall(thread))), numberCell(duration(thread.cpu_s)),
      stackedBar(STATES.map(([state, name]) =>
        ({value: seconds(thread, state), colour: state, tip: `${name} ${duration(seconds(thread, state))}`})), longest)));
  return section('threads', 'Wall against CPU time', withVerdict && note(verdict),
      html('div', {class: 'panel'}, legend(STATES.filter(([state]) => threads.some((thread) => seconds(thread, state) > 0))),
          table('rows', ['Thread', '>Wall', '>CPU', ''], rows),
          count > threads.length && note(`${count - threads.length} more threads used less CPU time.`)));
}

function placeBox(place, summary, events = {}) {
  const facts = [summary, place.threads.join(', ')].filter(Boolean).join(' · ');
  return html('div', {class: 'place', tabindex: 0, title: [place.where, '', ...place.stack].join('\n'), ...events},
      html('div', {class: 'code clipped'}, place.where), html('p', {class: 'note clipped'}, facts));
}

const siteBox = (site, events) => placeBox(site, `${duration(site.amount)} ${site.kind}`, events);
const placeKey = ({kind, where, stack}) => JSON.stringify([kind, where, stack]);

/** Waits on the left, what their holders and wakers were doing on the right. A cause that is a wait is on both sides. */
function waitGraph(sites) {
  const edges = sites.flatMap((site, row) => site.causes.slice(0, MOST_CAUSES)
      .filter((cause) => cause.percent >= 2).map((cause) => ({...cause, row, place: placeKey(cause)})));
  if (edges.length === 0) return sites.map((site) => siteBox(site));
  const causes = [...new Set(edges.map((edge) => edge.place))];
  const heaviest = Math.max(...edges.map((edge) => edge.amount));
  const paths = edges.map((edge) => {
    const [from, to] = [edge.row, causes.indexOf(edge.place)].map((row) => row * PLACE_PITCH + PLACE_MIDDLE);
    return svg('path', {d: `M0,${from} C50,${from} 50,${to} 100,${to}`, 'stroke-width': 1.5 + 22 * edge.amount / heaviest},
        svg('title', {}, `${percent(edge.percent, 0)} of this wait, ${duration(edge.amount)}`));
  });
  const highlighting = (matches) => {
    const show = (test) => () => paths.forEach((path, index) => path.classList.toggle('dim', !test(edges[index])));
    return {onmouseenter: show(matches), onfocus: show(matches), onmouseleave: show(() => true), onblur: show(() => true)};
  };
  const blamed = (place) => edges.reduce((sum, edge) => sum + (edge.place === place ? edge.amount : 0), 0);
  const height = PLACE_PITCH * Math.max(sites.length, causes.length);
  return html('div', {class: 'wait-graph'},
      note('Threads waited here'), html('span'), note('while the holder or waker was here'),
      html('div', {}, sites.map((site, row) => siteBox(site, highlighting((edge) => edge.row === row)))),
      svg('svg', {viewBox: `0 0 100 ${height}`, height, preserveAspectRatio: 'none'}, paths),
      html('div', {}, causes.map((place) => edges.find((edge) => edge.place === place)).map((cause) =>
        placeBox(cause, `${cause.kind}, behind ${duration(blamed(cause.place))} of waiting`,
            highlighting((edge) => edge.place === cause.place)))));
}

function deadlockNote(cycle) {
  const steps = cycle.map(({name, tid, where}) => `${name} ${tid} (${where})`);
  return html('p', {class: 'warning'}, `deadlock: ${steps.join(' waits for ')} waits for ${cycle[0].name} ${cycle[0].tid}.`);
}

function waitsSection({time: {waits: {stuck, idle, deadlocks}}, has_all_waits: isWhole}) {
  if (stuck.length + idle.length === 0) return false;
  return section('waits', isWhole ? 'Who waited for whom' : 'Waits', html('div', {class: 'panel'},
      !isWhole && note('These are the waits that ended. `causal record` shows all, with their causes.'),
      deadlocks.map((cycle) => deadlockNote(cycle)),
      stuck.length > 0 ? waitGraph(stuck.slice(0, MOST_WAITS)) : note('No wait held work up.'),
      idle.length > 0 && html('details', {}, html('summary', {}, 'Idle: waiting for work, or for a child to end'),
          idle.slice(0, MOST_WAITS).map((site) => siteBox(site)))));
}

function functionsSection({time: {cpu: {by_self: functions}}, cpu_label: unit}) {
  if (functions.length === 0) return false;
  const rows = functions.map(({function: name, self, total}) => html('tr', {}, nameCell(name),
      numberCell(percent(self.percent)), numberCell(range(self)), numberCell(percent(total.percent)),
      stackedBar([
        {value: self.percent, colour: 'user', tip: `self ${percent(self.percent)}`},
        {value: total.percent - self.percent, colour: 'blocked', tip: `callees ${percent(total.percent - self.percent)}`},
      ], 100)));
  return section('functions', 'Costliest functions', html('div', {class: 'panel'},
      legend([['user', `${unit} in the function itself`], ['blocked', 'in what it calls']]),
      table('rows', ['Function', '>Self', '>95% interval', '>Total', ''], rows)));
}
