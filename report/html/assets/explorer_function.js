// How every view shows a function, and the bar that leads from the chosen one to its source and its gain.

const swatch = ({colour, isHatched}) => html('i', {class: isHatched ? 'hatched' : null, style: `--tint: var(--${colour})`});
const legend = (entries) => html('div', {class: 'legend'}, entries.map((entry) => html('span', {}, swatch(entry), entry.name)));
const stateLegend = (states) => legend(STATE_NAMES.map((name, index) => ({name, colour: STATE_COLOURS[index]}))
    .filter((_, index) => states[index] > 0));

function stackedBar(parts, whole) {
  const shown = parts.filter(({value}) => value > whole / 1000);
  return html('div', {class: 'stack', role: 'img', 'aria-label': shown.map(({tip}) => tip).join(', ')},
      shown.map(({value, colour, tip}) => html('span', {title: tip, style: `width: ${100 * value / whole}%; background: var(--${colour})`})));
}

const stateParts = ({states, weight}) => states.map((value, index) =>
  ({value, colour: STATE_COLOURS[index], tip: `${shareText(value, weight, 0)} ${STATE_NAMES[index]}`}));
const stateBar = (tally, whole) => stackedBar(stateParts(tally), whole);

function figuresText(model, {measure, total}, tally) {
  const figure = (weight) => `${weightText(model, measure, weight)} (${shareText(weight, total)})`;
  const states = measure.hasWaits ? stateParts(tally).filter(({value}) => value >= tally.weight / 200).map(({tip}) => tip) : [];
  return [`total ${figure(tally.weight)}, self ${figure(tally.self)}`, states.join(', ')].filter(Boolean).join('; ');
}

const baseName = (path) => path.slice(path.lastIndexOf('/') + 1);
const homeOf = (code) => (code.isThread ? 'thread' : code.isKernel ? 'in the kernel' : [code.module, code.file].filter(Boolean).join(' · '));
const chosenFunction = (model) => (model.functions[state.function]?.isThread ? null : model.functions[state.function] ?? null);
const isFound = (model, code) => Boolean(searchOf(model)?.functions[code.id]);

/** Several functions may share a line, as a lambda does with its maker. */
const isTargetIn = (target, code) => (target.function === code.name && (!target.module || target.module === code.module)) ||
    (target.file === code.file && code.lines.has(target.line));

/** The function's own result, or else that of its best line. */
function targetOf(model, code) {
  const point = chosenPoint(model);
  const candidates = point ? [...point.functions, ...point.targets].filter((target) => isTargetIn(target, code)) : [];
  return candidates.find((target) => !target.refines) ?? candidates[0] ?? null;
}

const showSource = (code) => showView({view: 'source', function: code.id, file: '', line: null});
const showCallers = (code) => showView({view: 'callers', function: code.id});

function functionLink(model, code, letters = 70) {
  return button(fittingName(code.names, letters), () => showCallers(code),
      {class: `link code${isFound(model, code) ? ' found' : ''}`, title: `${code.name}\n${homeOf(code)}`, 'data-key': code.id});
}

/** Where a function is, and what it would gain. Both lead to its source. */
function sourceCells(model, code, attributes = {}) {
  const link = (text, more) => button(text, (event) => {
    event.stopPropagation();
    showSource(code);
  }, {class: 'link', ...attributes, ...more});
  const target = !code.isThread && targetOf(model, code);
  return [
    html('td', {class: 'home clipped'}, code.file ? link(baseName(code.file), {title: code.file}) : code.isThread ? 'thread' : code.module),
    chosenPoint(model) !== null && html('td', {class: `number ${target?.tone ?? ''}`},
        Boolean(target) && link(isFinding(target) || target.tone === 'settled' ? percent(target.headline.gain) : target.verdict_label,
            {class: 'link badge', title: `${target.label}: ${gainText(target.headline)}, ${target.verdict_label}`})),
  ];
}

const amountHeading = (model, {measure}) => (model.isImport ? 'Amount' : measure === MEASURE.alloc ? 'Bytes' : 'Time');
const sourceHeadings = (model) => ['Source', ...(chosenPoint(model) ? ['>Gain'] : [])];
const shellWord = (text) => (/^[\w./:+=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function gainNote(model, code) {
  const target = targetOf(model, code);
  if (target) {
    const subject = target.line && chosenPoint(model).targets.includes(target) ? `its line ${target.line} is` : 'it is';
    return html('p', {class: `gain ${target.tone}`},
        `Gain if ${subject} ${target.headline.speedup}% faster: `, html('b', {}, gainText(target.headline)), ' ', badge(target));
  }
  if (code.isKernel || code.name.startsWith('[')) return null;
  const name = code.module.startsWith('[') ? code.name.split(' (')[0] : code.names[/[(<]/.test(code.name) ? 1 : 0] ?? code.name;
  return html('p', {class: 'gain note clipped'}, 'No experiment tried it. To learn its gain: ',
      html('span', {class: 'code'}, `causal run --function ${shellWord(name)} -- …`));
}

function functionBar(model, sums) {
  const code = chosenFunction(model);
  if (!code) return null;
  const tally = sums && functionTallies(model, sums)[code.id];
  return html('aside', {id: 'function', 'aria-label': 'The chosen function'},
      html('div', {}, html('h3', {class: 'code clipped', title: code.name}, fittingName(code.names, 110)),
          html('p', {class: 'note clipped'},
              [tally ? figuresText(model, sums, tally) : sums && 'not in the selection', homeOf(code)].filter(Boolean).join(' · ')),
          gainNote(model, code)),
      button('Callers and callees', () => showCallers(code)),
      button('Source', () => showSource(code), {disabled: !code.file && '', title: code.file ? null : 'It has no line information.'}),
      button('✕', () => update({function: null}), {'aria-label': 'Forget the function'}));
}
