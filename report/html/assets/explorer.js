// The explorer: the filters, the time line, and under it one view of what they select.

/** Changes the view, and brings it into sight. */
function showView(changes) {
  update(changes);
  const panel = document.getElementById('view');
  panel.focus({preventScroll: true});
  if (Math.abs(panel.getBoundingClientRect().top - innerHeight * 0.4) > innerHeight * 0.3) document.getElementById('views').scrollIntoView();
  panel.querySelector('.marked')?.scrollIntoView({block: 'nearest'});
}

function filterBar(model, sections) {
  const field = (key, label, placeholder) => {
    const input = html('input', {type: 'search', 'aria-label': label, placeholder, spellcheck: 'false',
      oninput: () => update({[key]: input.value, ...(key === 'threads' && {picked: null})}, {isStep: false})});
    watch([key], () => input.value === state[key] || (input.value = state[key]));
    return input;
  };
  const search = field('search', 'Search', 'Search functions, files, modules  ( / )');
  addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target.matches('input, select')) return;
    event.preventDefault();
    search.select();
  });
  const chips = html('div', {class: 'chips', tabindex: -1});
  const chip = (text, label, changes) => button(`${text}  ✕`, () => update(changes), {class: 'chip', 'aria-label': `${label}: ${text}`});
  watch(FILTERS, () => refill(chips,
      state.range !== null && chip(periodText(state.range), 'Clear the range', {range: null}),
      state.picked !== null && chip(state.picked.length === 1 ? model.threads[state.picked[0]]?.title : counted(state.picked.length, 'thread'),
          'Clear the picked threads', {picked: null})));
  return html('div', {id: 'filters', role: 'search'},
      sections.length > 1 && html('nav', {'aria-label': 'Sections'},
          sections.map((part) => button(part.firstChild.textContent, () => part.scrollIntoView(), {class: 'link'}))),
      search, model.threads.length > 1 && field('threads', 'Threads', 'Threads: names or ids'), chips);
}

function viewsOf(model, measures) {
  const hasStacks = measures.length > 0;
  const hasWaits = !model.isImport && model.doings.state.some((one) => one >= BLOCKED);
  return [
    hasStacks && {key: 'flame', name: 'Flame graph', View: FlameView, isTree: true, isMeasured: true},
    hasStacks && {key: 'tree', name: 'Call tree', View: CallTreeView, isTree: true, isMeasured: true},
    hasStacks && {key: 'functions', name: 'Functions', View: FunctionsView, isMeasured: true},
    hasStacks && {key: 'callers', name: 'Callers and callees', View: CallersView, isMeasured: true},
    (model.files.some(Boolean) || [...model.sources.values()].some((text) => text.size > 0)) && {key: 'source', name: 'Source', View: SourceView},
    hasWaits && {key: 'waits', name: model.origin === 'run' ? 'Waits' : 'Who waited for whom', View: WaitsView},
    model.time.threads.length > 0 && {key: 'threads', name: 'Threads', View: ThreadsView},
  ].filter(Boolean);
}

function checkbox(key, label) {
  return html('label', {}, html('input', {type: 'checkbox', 'data-key': key, checked: state[key] && '',
    onchange: (event) => update({[key]: event.target.checked, root: null})}), label);
}

function viewOptions(model, view, measures, sums) {
  const weight = (amount) => weightText(model, sums.measure, amount);
  return [
    choices('Measure', measures.map(({key, name}) => [key, name]), sums.measure.key, (key) => update({measure: key})),
    Boolean(view.isTree) && checkbox('inverted', 'Inverted'),
    Boolean(view.isTree) && model.threads.some((thread) => thread.rootId >= 0) && checkbox('merged', 'Merge threads'),
    sums.idle > 0 && checkbox('idle', `Idle waits (${weight(sums.idle)})`),
    view.key !== 'flame' && Boolean(sums.measure.hasWaits) && stateLegend(tallyOf(sums.stacks).states),
    html('output', {id: 'total', class: 'note'},
        state.search ? `Matched: ${shareText(sums.matched, sums.total)} of ${weight(sums.total)}` : `${weight(sums.total)} in all`),
  ];
}

function emptyNote(sums) {
  if (sums.total > 0) return note('No stack in the selection matches the search.');
  return note(sums.idle > 0 ? 'The selection holds only idle waits.' : 'The selection holds no samples of this kind.');
}

function explorerSection(model) {
  const measures = measuresOf(model);
  const views = viewsOf(model, measures);
  if (views.length === 0) return false;
  const usualView = chosenPoint(model)?.targets.some((target) => model.sources.get(target.file)?.size > 0) ? 'source' : 'flame';
  const {waits, cpu_s: running, runqueue_s: queued} = model.time;
  const usualMeasure = model.origin === 'record' && waits.stuck_s > (running + queued) / 4 ? 'wall' : 'cpu';
  const among = (list, ...keys) => keys.map((key) => list.find((item) => item.key === key)).find(Boolean) ?? list[0];
  const timeLine = model.hasTimes && new TimeLine(model).element;
  const [tabs, options, bar] = [html('div', {id: 'views'}), html('div', {class: 'options'}), html('div', {class: 'dock'})];
  const panel = html('div', {id: 'view', tabindex: -1});
  watch([...FILTERS, 'point', 'view', 'measure', 'idle', 'merged', 'inverted', 'root', 'function', 'file', 'line'], () => {
    const view = among(views, state.view, usualView);
    const measure = among(measures, state.measure, usualMeasure);
    const sums = measure && selectedStacks(model, view.key === 'source' ? SourceView.measureFor(measure) : measure);
    tooltip.hide();
    refill(tabs, choices('View', views.map(({key, name}) => [key, name]), view.key, (key) => update({view: key})));
    refill(options, Boolean(view.isMeasured) && viewOptions(model, view, measures, sums));
    refill(bar, functionBar(model, sums));
    if (view.isMeasured && sums.matched <= 0) return refill(panel, emptyNote(sums));
    view.instance ??= new view.View(model);
    if (panel.firstChild !== view.instance.element) panel.replaceChildren(view.instance.element);
    view.instance.draw(sums);
  });
  return section('explorer', 'Where the time went',
      model.origin === 'run' && model.hasTimes && note('Experiments slow the program down, so its tracks have gaps. ', recordCommand(), ' shows it undisturbed.'),
      timeLine, html('div', {class: 'panel'}, tabs, options, panel, bar));
}
