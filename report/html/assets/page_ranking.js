// The ranking. It is of the whole run, so of all the filters only the search narrows it.

const FIRST_ROWS = 10;
const MOST_CARDS = 6;
const KINDS = [['targets', 'Lines'], ['functions', 'Functions'], ['classes', 'Classes']];

const badge = (target) => html('span', {class: 'badge'}, target.verdict_label);
const everyTarget = (point) => KINDS.flatMap(([key]) => point[key]);

const rankedPoints = (data) => data.points.filter((point) => everyTarget(point).length > 0);
const chosenPoint = (data) => rankedPoints(data)[state.point] ?? rankedPoints(data)[0] ?? null;

function targetLink(target, model) {
  const named = target.line ? null : model.functions.find(({name}) => name === target.function);
  const hasSource = target.line && model.sources.has(target.file);
  if (!hasSource && !named) return target.label;
  const place = hasSource ? {view: 'source', file: target.file, line: target.line, function: null} :
    {view: 'callers', function: named.id};
  return button(target.label, () => showView(place), {class: 'link'});
}

function percentiles(target) {
  return ['p50', 'p99'].flatMap((key) => {
    const point = target[key]?.find(({speedup}) => speedup === target.headline.speedup);
    return point ? [note(`At ${key}: ${gainText(point)}`)] : [];
  });
}

function card(target, axis, model) {
  const {headline} = target;
  const bounds = headline.low === null ? '' : ` (${range(headline)})`;
  return html('article', {class: `panel card ${target.tone}`},
      html('div', {class: 'card-head'},
          html('h3', {class: 'code clipped', title: target.target}, targetLink(target, model)), badge(target)),
      html('div', {class: 'headline'}, html('span', {class: 'figure'}, percent(headline.gain)),
          note(`gain if ${headline.speedup}% faster${bounds}`, html('br'),
              'throughput' in headline && `throughput ${signedPercent(headline.throughput)}`)),
      curveChart(target, axis),
      target.description !== '' && note(target.description),
      percentiles(target),
      target.phase_share < 0.9 &&
          note(`Runs during ${percent(100 * target.phase_share, 0)} of the program's time; the gain is for the whole.`),
      target.warnings.map((warning) => html('p', {class: 'warning'}, warning)));
}

function cards(targets, model) {
  const findings = targets.filter(isFinding);
  const shown = findings.length > 3 ? findings.slice(0, MOST_CARDS) :
      [...findings, ...targets.filter((target) => !isFinding(target))].slice(0, 3);
  const axis = gainAxis(shown);
  return html('div', {class: 'cards'}, shown.map((target) => card(target, axis, model)));
}

function rankingRow(target, isPart, axis, model) {
  const {headline} = target;
  const name = nameCell(target.target, targetLink(target, model));
  name.classList.toggle('part', isPart);
  return html('tr', {class: target.tone, title: target.warnings.join('\n') || null}, name,
      numberCell((headline.fitted ? '~' : '') + percent(headline.gain)),
      html('td', {class: 'interval'}, intervalChart(headline, axis)),
      numberCell(range(headline)), numberCell(String(headline.pairs)),
      html('td', {}, badge(target), target.warnings.length > 0 && ' ⚠'));
}

/** Each target, followed by those of any kind that are parts of it. */
function withParts(targets, point) {
  const partsOf = (parent) => everyTarget(point).filter((part) => part !== parent && part.refines === parent.target);
  const parents = targets.filter((target) => !targets.some((other) => !other.refines && other.target === target.refines));
  return parents.flatMap((parent) => [[parent, false], ...partsOf(parent).map((part) => [part, true])]);
}

function rankingTable(targets, point, model, limit) {
  const matches = matcher(state.search);
  const entries = withParts(targets, point).filter(([target]) => matches(target.target) || matches(target.function ?? ''));
  const axis = axisOver(entries.flatMap(([target]) =>
    (target.tone === 'open' && targets.some(isFinding) ? [] :
      [target.headline.low, target.headline.gain, target.headline.high])));
  return html('div', {class: 'panel'}, html('h3', {}, `Gain if ${point.speedup}% faster`),
      entries.length === 0 ? note('No target matches the search.') :
        table('rows ranking', ['Target', '>Gain', '', '>95% interval', '>Pairs', 'Verdict'],
            limit.cut(entries).map(([target, isPart]) => rankingRow(target, isPart, axis, model))),
      limit.button(entries));
}

function sharePanel(point) {
  const hasCpu = point.targets.some((line) => 'cpu_share' in line);
  const lines = point.targets.filter((line) => line.headline.speedup === point.speedup && line.headline.low !== null &&
      (hasCpu ? 'cpu_share' in line : line.share > 0));
  if (lines.length === 0) return null;
  const shareOf = (line) => 100 * (hasCpu ? line.cpu_share : line.share);
  return html('div', {class: 'panel', id: 'share-chart'}, html('h3', {}, 'Hot is not the same as important'),
      note('Each line’s gain against its share of time. An ordinary profile puts them all on the dashed line.'),
      shareChart(point, lines, shareOf, hasCpu ? 'share of CPU time' : 'share of the run'));
}

function rankingSection(model) {
  const points = rankedPoints(model);
  if (points.length === 0) return false;
  const body = html('div');
  const draw = () => {
    const point = chosenPoint(model);
    const kinds = KINDS.filter(([key]) => point[key].length > 0);
    const [kind] = kinds.find(([key]) => key === state.kind) ?? kinds[0];
    refill(body,
        choices('Progress point', points.map((one, index) => [index, `${one.name} (${one.kind})`]), points.indexOf(point),
            (index) => update({point: index})),
        note(`The gain is the fall in ${point.cost}: ${point.progress}. Dots are measured; bars and bands are 95% intervals.`),
        choices('Kind of target', kinds, kind, (key) => update({kind: key})), cards(point[kind], model),
        html('div', {class: 'beside'}, rankingTable(point[kind], point, model, limit), kind === 'targets' && sharePanel(point)));
  };
  const limit = new RowLimit(FIRST_ROWS, draw);
  watch(['point', 'kind', 'search'], draw);
  return section('ranking', 'What would pay', body);
}
