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

function threadsSection({threads, thread_count: count, verdict}, withVerdict) {
  if (threads.length === 0) return false;
  const wall = (thread) => STATES.reduce((sum, [state]) => sum + thread[state], 0);
  const longest = Math.max(...threads.map(wall));
  const rows = threads.map((thread) => html('tr', {}, nameCell(`${thread.name} ${thread.tid}`),
      numberCell(duration(wall(thread))), numberCell(duration(thread.user + thread.kernel)),
      stackedBar(STATES.map(([state, name]) =>
        ({value: thread[state], colour: state, tip: `${name} ${duration(thread[state])}`})), longest)));
  return section('threads', 'Wall against CPU time', withVerdict && note(verdict),
      html('div', {class: 'panel'}, legend(STATES.filter(([state]) => threads.some((thread) => thread[state] > 0))),
          table('rows', ['Thread', '>Wall', '>CPU', ''], rows),
          count > threads.length && note(`${count - threads.length} more threads used less CPU time.`)));
}

function placeBox(place, summary, events = {}) {
  const facts = [summary, place.threads.join(', ')].filter(Boolean).join(' · ');
  return html('div', {class: 'place', tabindex: 0, title: [place.label, '', ...place.path].join('\n'), ...events},
      html('div', {class: 'code clipped'}, place.label), html('p', {class: 'note clipped'}, facts));
}

function siteBox({place, seconds}, places, events) {
  return placeBox(places[place], `${duration(seconds)} ${places[place].activity}`, events);
}

/** Waits on the left, what their holders and wakers were doing on the right. A cause that is a wait is on both sides. */
function waitGraph(sites, places) {
  const edges = sites.flatMap((site, row) => site.causes.slice(0, MOST_CAUSES)
      .filter((cause) => cause.percent >= 2).map((cause) => ({...cause, row, from: site.place})));
  if (edges.length === 0) return sites.map((site) => siteBox(site, places));
  const causes = [...new Set(edges.map((edge) => edge.place))];
  const heaviest = Math.max(...edges.map((edge) => edge.seconds));
  const paths = edges.map((edge) => {
    const [from, to] = [edge.row, causes.indexOf(edge.place)].map((row) => row * PLACE_PITCH + PLACE_MIDDLE);
    return svg('path', {d: `M0,${from} C50,${from} 50,${to} 100,${to}`, 'stroke-width': 1.5 + 22 * edge.seconds / heaviest},
        svg('title', {}, `${percent(edge.percent, 0)} of this wait, ${duration(edge.seconds)}`));
  });
  const highlighting = (matches) => {
    const show = (test) => () => paths.forEach((path, index) => path.classList.toggle('dim', !test(edges[index])));
    return {onmouseenter: show(matches), onfocus: show(matches), onmouseleave: show(() => true), onblur: show(() => true)};
  };
  const blamed = (place) => edges.reduce((sum, edge) => sum + (edge.place === place ? edge.seconds : 0), 0);
  const height = PLACE_PITCH * Math.max(sites.length, causes.length);
  return html('div', {class: 'wait-graph'},
      note('Threads waited here'), html('span'), note('while the holder or waker was here'),
      html('div', {}, sites.map((site) =>
        siteBox(site, places, highlighting((edge) => edge.from === site.place)))),
      svg('svg', {viewBox: `0 0 100 ${height}`, height, preserveAspectRatio: 'none'}, paths),
      html('div', {}, causes.map((place) =>
        placeBox(places[place], `${places[place].activity}, behind ${duration(blamed(place))} of waiting`,
            highlighting((edge) => edge.place === place)))));
}

function deadlockNote(cycle, places) {
  const steps = cycle.map(({name, tid, place}) => `${name} ${tid} (${places[place].label})`);
  return html('p', {class: 'warning'}, `deadlock: ${steps.join(' waits for ')} waits for ${cycle[0].name} ${cycle[0].tid}.`);
}

function waitsSection({waits: {places, stuck, idle, deadlocks}, has_all_waits: isWhole}) {
  if (stuck.length + idle.length === 0) return false;
  return section('waits', isWhole ? 'Who waited for whom' : 'Waits', html('div', {class: 'panel'},
      !isWhole && note('These are the waits that ended. `causal record` shows all, with their causes.'),
      deadlocks.map((cycle) => deadlockNote(cycle, places)),
      stuck.length > 0 ? waitGraph(stuck.slice(0, MOST_WAITS), places) : note('No wait held work up.'),
      idle.length > 0 && html('details', {}, html('summary', {}, 'Idle: waiting for work, or for a child to end'),
          idle.slice(0, MOST_WAITS).map((site) => siteBox(site, places)))));
}

function functionsSection({functions, cpu_label: unit}) {
  if (functions.length === 0) return false;
  const rows = functions.map((cost) => html('tr', {}, nameCell(cost.name),
      numberCell(percent(cost.self)), numberCell(range(cost)), numberCell(percent(cost.total)),
      stackedBar([
        {value: cost.self, colour: 'user', tip: `self ${percent(cost.self)}`},
        {value: cost.total - cost.self, colour: 'blocked', tip: `callees ${percent(cost.total - cost.self)}`},
      ], 100)));
  return section('functions', 'Costliest functions', html('div', {class: 'panel'},
      legend([['user', `${unit} in the function itself`], ['blocked', 'in what it calls']]),
      table('rows', ['Function', '>Self', '>95% interval', '>Total', ''], rows)));
}
