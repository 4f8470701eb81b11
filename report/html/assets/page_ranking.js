// The ranking, and the source that it points into.

const FIRST_ROWS = 10;
const MOST_CARDS = 6;
const KINDS = [['targets', 'Lines'], ['functions', 'Functions'], ['classes', 'Classes']];

const badge = (target) => html('span', {class: 'badge'}, target.verdict_label);
const everyTarget = (point) => KINDS.flatMap(([key]) => point[key]);

function sourceAnchor(sources, file, line) {
  const index = sources.findIndex((source) => source.file === file && source.lines.some((row) => row.line === line));
  return index < 0 ? null : `source-${index}-${line}`;
}

function targetLink(target, sources) {
  const anchor = sourceAnchor(sources, target.file, target.line);
  if (!anchor) return target.label;
  const reveal = () => document.getElementById(anchor).closest('details').setAttribute('open', '');
  return html('a', {href: `#${anchor}`, onclick: reveal}, target.label);
}

function percentiles(target) {
  return ['p50', 'p99'].flatMap((key) => {
    const point = target[key]?.find(({speedup}) => speedup === target.headline.speedup);
    return point ? [note(`At ${key}: ${gainText(point)}`)] : [];
  });
}

function card(target, axis, sources) {
  const {headline} = target;
  const bounds = headline.low === null ? '' : ` (${range(headline)})`;
  return html('article', {class: `panel card ${target.tone}`},
      html('div', {class: 'card-head'},
          html('h3', {class: 'code clipped', title: target.target}, targetLink(target, sources)), badge(target)),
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

function cards(targets, sources) {
  const findings = targets.filter(isFinding);
  const shown = findings.length > 3 ? findings.slice(0, MOST_CARDS) :
      [...findings, ...targets.filter((target) => !isFinding(target))].slice(0, 3);
  const axis = gainAxis(shown);
  return html('div', {class: 'cards'}, shown.map((target) => card(target, axis, sources)));
}

function rankingRow(target, isPart, axis, sources) {
  const {headline} = target;
  const name = nameCell(target.target, targetLink(target, sources));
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

function rankingTable(targets, point, sources) {
  const entries = withParts(targets, point);
  const axis = axisOver(entries.flatMap(([target]) =>
    (target.tone === 'open' && targets.some(isFinding) ? [] :
      [target.headline.low, target.headline.gain, target.headline.high])));
  const rows = entries.map(([target, isPart]) => rankingRow(target, isPart, axis, sources));
  let limit = FIRST_ROWS;
  const update = () => {
    const wanted = search.value.trim().toLowerCase();
    const matches = rows.filter((_, index) =>
      `${entries[index][0].target} ${entries[index][0].function ?? ''}`.toLowerCase().includes(wanted));
    const shown = new Set(matches.slice(0, limit));
    for (const row of rows) row.hidden = !shown.has(row);
    more.hidden = matches.length <= FIRST_ROWS;
    more.textContent = limit === FIRST_ROWS ? `Show all ${matches.length}` : 'Show fewer';
  };
  const search = html('input', {type: 'search', placeholder: 'Filter', 'aria-label': 'Filter the targets', oninput: update});
  const more = html('button', {type: 'button', class: 'more', onclick: () => {
    limit = limit === FIRST_ROWS ? Infinity : FIRST_ROWS;
    update();
  }});
  update();
  return html('div', {class: 'panel'},
      html('div', {class: 'table-head'}, html('h3', {}, `Gain if ${point.speedup}% faster`), search),
      table('rows ranking', ['Target', '>Gain', '', '>95% interval', '>Pairs', 'Verdict'], rows), more);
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

function showPoint(point, sources, container) {
  const kinds = KINDS.filter(([key]) => point[key].length > 0);
  const body = html('div');
  const showKind = (index) => {
    const [key] = kinds[index];
    body.replaceChildren(cards(point[key], sources),
        html('div', {class: 'beside'}, rankingTable(point[key], point, sources), key === 'targets' && sharePanel(point)));
  };
  container.replaceChildren(
      note(`The gain is the fall in ${point.cost} (${point.progress}). Dots are measured; bars and bands are 95% intervals.`),
      choices('Kind of target', kinds.map(([, title]) => title), showKind), body);
}

function meterCell(text, share, tint) {
  return html('td', {class: 'number meter', style: `--share: ${100 * share}%; --tint: ${tint}`}, text);
}

function listing(source, index, point, cpuLabel) {
  const tried = new Map((point?.targets ?? []).filter((target) => target.file === source.file && !target.refines)
      .map((target) => [target.line, target]));
  const rows = source.lines.flatMap((row, place) => {
    const target = tried.get(row.line);
    const follows = place === 0 || source.lines[place - 1].line === row.line - 1 || !source.found;
    return [
      !follows && html('tr', {}, html('td', {colspan: point ? 3 : 2}), html('td', {class: 'number line'}, '⋮')),
      html('tr', {id: `source-${index}-${row.line}`, class: target ? target.tone : null},
          meterCell(row.cpu, row.cpu_share, '#56b4e966'), meterCell(row.wait, row.wait_share, '#e69f0055'),
          point !== null && html('td', {class: 'number', title: target ? target.verdict_label : null},
              target ? html('span', {class: 'badge'}, gainText(target.headline)) : ''),
          html('td', {class: 'number line code'}, String(row.line)), html('td', {class: 'text code'}, row.text)),
    ];
  });
  const headings = [`>${cpuLabel}`, '>Waiting', ...(point ? [`>Gain if ${point.speedup}% faster`] : []), '>Line', ''];
  return html('details', {class: 'panel', open: index === 0 && ''}, html('summary', {class: 'code'}, source.file),
      !source.found && note('The file was not found. Make the report in the folder that holds the source.'),
      table('listing', headings, rows));
}

function rankingSections(data) {
  const points = data.points.filter((point) => everyTarget(point).length > 0);
  const [ranking, listings] = [html('div'), html('div')];
  const choose = (index) => {
    const point = points[index] ?? null;
    if (point) showPoint(point, data.sources, ranking);
    listings.replaceChildren(...data.sources.map((source, place) => listing(source, place, point, data.cpu_label)));
  };
  const picker = choices('Progress point', points.map((point) => `${point.name} (${point.kind})`), choose);
  return {
    ranking: points.length > 0 && section('ranking', 'What would pay', picker, ranking),
    source: data.sources.length > 0 && section('source', 'Source', note('Each line’s time includes what it calls.'), listings),
  };
}
