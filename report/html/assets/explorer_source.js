// Source lines, with what they cost in the selection and what they would gain.

/** Lines with less of the time are shown only as context. */
const NOTABLE_SHARE = 0.002;
const CONTEXT_LINES = 3;
const LONGEST_QUIET_GAP = 30;

/** By file, then by line. Each includes what it calls. */
function lineTallies(model, stacks) {
  const {file, line} = model.frames;
  const files = new Map();
  const byFrame = new Array(model.frames.rows);
  const tallyAt = (frame) => {
    const name = model.files[file[frame]];
    if (!files.has(name)) files.set(name, new Map());
    const lines = files.get(name);
    if (!lines.has(line[frame])) lines.set(line[frame], Object.assign(new Tally(), {latest: null, functions: new Set()}));
    lines.get(line[frame]).functions.add(functionOf(model, frame));
    return lines.get(line[frame]);
  };
  for (const stack of stacks) {
    for (const frame of stack.frames) {
      if (line[frame] <= 0) continue;
      const tally = (byFrame[frame] ??= tallyAt(frame));
      if (tally.latest !== stack) tally.add(stack);
      tally.latest = stack;
    }
  }
  return files;
}

function withContext(notable, text) {
  const shown = new Set(notable);
  let previous = -Infinity;
  for (const number of [...notable].sort((a, b) => a - b)) {
    const first = number - previous <= LONGEST_QUIET_GAP ? previous : number - CONTEXT_LINES;
    for (let line = first; line <= number + CONTEXT_LINES; line++) {
      if (text.has(line)) shown.add(line);
    }
    previous = number;
  }
  return [...shown].sort((a, b) => a - b);
}

class SourceView {
  element = html('div', {id: 'source'});

  constructor(model) {
    this.model = model;
  }

  /** Running and waiting have a column each, so both are wanted whichever of them the other views measure. */
  static measureFor(measure) {
    return measure === MEASURE.cpu || measure === MEASURE.offcpu ? MEASURE.wall : measure;
  }

  columns(sums) {
    const running = (tally) => tally.states[RUNNING];
    if (!sums) return [];
    if (!sums.measure.hasWaits) return [{title: this.model.isImport ? 'Total' : 'Allocated', of: running, tint: 'user'}];
    return [{title: 'CPU', of: running, tint: 'user'}, {title: 'Waiting', of: (tally) => tally.weight - running(tally), tint: 'blocked'}];
  }

  listing(file, lines, code, sums) {
    const {model} = this;
    const point = chosenPoint(model);
    const text = model.sources.get(file) ?? new Map();
    const tried = new Map((point?.targets ?? []).filter((target) => target.file === file && !target.refines).map((target) => [target.line, target]));
    const isNotable = (tally) => (code ? tally.functions.has(code) : state.search ?
      [...tally.functions].some((one) => isFound(model, one)) : tally.weight >= NOTABLE_SHARE * sums.total);
    const costly = [...lines].filter(([, tally]) => isNotable(tally)).sort(([, a], [, b]) => byWeight(a, b)).map(([line]) => line);
    const tested = [...tried.values()].filter((target) => !code || isTargetIn(target, code)).map((target) => target.line);
    const shown = withContext([...costly, ...tested, ...(text.has(state.line) ? [state.line] : [])], text);
    const marked = state.line ?? (code ? tested[0] ?? costly[0] : null);
    const all = tallyOf(sums?.stacks ?? []);
    const columns = this.columns(sums);
    const meter = ({of, tint}, tally) => html('td',
        {class: 'number meter', style: `--share: ${shareText(tally ? of(tally) : 0, of(all))}; --tint: var(--${tint})`},
        tally && of(tally) > sums.total * 1e-9 ? weightText(model, sums.measure, of(tally)) : '');
    const rows = shown.map((line, index) => {
      const target = tried.get(line);
      const isAfterGap = index > 0 && shown[index - 1] !== line - 1 && text.size > 0;
      return html('tr', {class: [target?.tone, line === marked && 'marked', isAfterGap && 'after-gap'].filter(Boolean).join(' ')},
          columns.map((column) => meter(column, lines.get(line))),
          point !== null && html('td', {class: 'number', title: target?.verdict_label ?? null},
              target ? html('span', {class: 'badge'}, gainText(target.headline)) : ''),
          html('td', {class: 'number line code'}, String(line)),
          html('td', {class: 'text code'}, text.get(line) ?? [...lines.get(line)?.functions ?? []].map((one) => fittingName(one.names, 80)).join(', ')));
    });
    if (rows.length === 0) return note('None of its lines has a notable part of the selection.');
    return [
      text.size === 0 && note(model.sources.has(file) ? 'The file was not found. Make the report in the folder that holds the source.' :
        'The page holds the text of your own files only.'),
      table('listing', [...columns.map(({title}) => `>${title}`), ...(point ? [`>Gain if ${point.speedup}% faster`] : []), '>Line', ''], rows),
    ];
  }

  draw(sums) {
    const {model} = this;
    const files = lineTallies(model, sums?.stacks ?? []);
    const code = state.file ? null : chosenFunction(model);
    if (code && !code.file) return refill(this.element, note('The function has no line information. Build it with -g, or install its debug package.'));
    const own = [...model.sources.keys()].filter((name) => files.has(name) || !isNarrowed());
    const file = state.file || code?.file || own[0];
    if (!file) return refill(this.element, note('None of your own files is in the selection.'));
    const choose = (name) => update({file: name, line: null});
    refill(this.element,
        html('div', {class: 'choices'},
            html('select', {class: 'code', 'aria-label': 'File', onchange: (event) => choose(event.target.value)},
                [...new Set([...own, file])].map((name) => html('option', {value: name, selected: name === file && ''}, name))),
            code !== null && button('Whole file', () => choose(file)), note('Each line’s time includes what it calls.')),
        this.listing(file, files.get(file) ?? new Map(), code, sums));
  }
}
