// The charts of gains.

const pays = (target) => target.tone === 'good';
const isFinding = (target) => pays(target) || target.tone === 'bad';

/** An axis with round ticks that spans zero and all the values. */
function axisOver(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 1);
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => (high - low) / size <= 6);
  const first = Math.floor(low / step);
  const ticks = Array.from({length: Math.ceil(high / step) - first + 1}, (_, index) => (first + index) * step);
  return {low: ticks[0], high: ticks.at(-1), ticks, decimals: step < 1 ? 1 : 0};
}

/** Values beyond the axis are drawn at its end. */
const scale = (axis, from, to) => (value) =>
  from + (to - from) * (clamp(value, axis.low, axis.high) - axis.low) / (axis.high - axis.low);

function frame({width, height, xAxis, yAxis, xTitle, label}) {
  const [left, right, top, bottom] = [38, width - 14, 8, height - 34];
  const x = scale(xAxis, left, right);
  const y = scale(yAxis, bottom, top);
  const chart = svg('svg', {class: 'chart', viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': label},
      yAxis.ticks.map((tick) => [
        svg('line', {class: tick === 0 ? 'zero' : 'grid', x1: left, x2: right, y1: y(tick), y2: y(tick)}),
        svg('text', {x: left - 6, y: y(tick) + 4, 'text-anchor': 'end'}, percent(tick, yAxis.decimals)),
      ]),
      xAxis.ticks.map((tick) =>
        svg('text', {x: x(tick), y: bottom + 15, 'text-anchor': 'middle'}, percent(tick, xAxis.decimals))),
      svg('text', {x: (left + right) / 2, y: height - 3, 'text-anchor': 'middle'}, xTitle));
  return {chart, x, y};
}

function measuredMark(point, x, y, tip) {
  return svg('g', {}, svg('title', {}, tip),
      point.low !== null && svg('line', {class: 'whisker', x1: x, x2: x, y1: y(point.low), y2: y(point.high)}),
      svg('circle', {class: y(point.gain - 1e-6) === y(point.gain) ? 'dot beyond' : 'dot', cx: x, cy: y(point.gain),
        r: clamp(1.5 + Math.sqrt(point.pairs) / 1.3, 2.5, 5)}));
}

/** One axis for all the cards, which a point from a pair or two cannot stretch. */
function gainAxis(targets) {
  return axisOver(targets.flatMap((target) => [
    target.headline.gain * 1.15,
    ...(target.fit?.band ?? []).flatMap((point) => (isFinding(target) ? [point.low, 1.1 * point.high] : [point.gain])),
    ...target.curve.filter((point) => point.pairs >= 4 && !target.fit).flatMap((point) => [point.low, point.high]),
  ]));
}

function curveChart(target, yAxis) {
  const {chart, x, y} = frame({
    width: 360, height: 170, xAxis: axisOver([100]), yAxis, xTitle: 'speedup of the target',
    label: `Gain against speedup for ${target.label}`,
  });
  if (target.fit) {
    const along = (key) => target.fit.band.map((point) => `${x(point.speedup)},${y(point[key])}`);
    chart.append(svg('polygon', {class: 'band', points: [...along('high'), ...along('low').reverse()].join(' ')}),
        svg('polyline', {class: 'fit', points: along('gain').join(' ')}));
  }
  if (target.fit?.knee) {
    const at = x(target.fit.knee.speedup);
    chart.append(svg('line', {class: 'guide', x1: at, x2: at, y1: y(yAxis.low), y2: y(yAxis.high)}),
        svg('text', {x: at + 4, y: y(yAxis.low) - 5}, 'knee'));
  }
  for (const point of target.curve) {
    const tip = `${point.speedup}% faster: gain ${gainText(point)}, from ${counted(point.pairs, 'pair')}`;
    chart.append(measuredMark(point, x(point.speedup), y, tip));
  }
  return chart;
}

function intervalChart(point, axis) {
  const x = scale(axis, 4, 126);
  return svg('svg', {class: 'chart', viewBox: '0 0 130 16', 'aria-hidden': true},
      svg('line', {class: 'zero', x1: x(0), x2: x(0), y1: -4, y2: 20}),
      point.low !== null && svg('line', {class: 'whisker', x1: x(point.low), x2: x(point.high), y1: 8, y2: 8}),
      svg('circle', {class: 'dot', cx: x(point.gain), cy: 8, r: 4}));
}

/** Names as many of the marks as have room, in the order given. */
function labelMarks(marks, width) {
  const taken = marks.map(({x, y}) => ({left: x - 5, right: x + 5, y}));
  const isFree = (box) => box.left > 40 && box.right < width &&
      taken.every((other) => other.right < box.left || other.left > box.right || Math.abs(other.y - box.y) > 11);
  return marks.filter((mark) => mark.text).flatMap(({x, y, text}) => {
    const length = 6.7 * text.length;
    const box = [0, -13, 13].flatMap((shift) => [x + 8, x - 8 - length].map((left) =>
      ({left, right: left + length, y: y + shift}))).find(isFree);
    if (!box) return [];
    taken.push(box);
    return [svg('text', {class: 'name', x: box.left, y: box.y + 4}, text)];
  });
}

function shareChart(point, lines, shareOf, xTitle) {
  const width = 440;
  const xAxis = axisOver(lines.map((line) => 1.05 * shareOf(line)));
  const yAxis = axisOver([xAxis.high * point.speedup / 100, ...lines.map((line) => line.headline.gain)]);
  const {chart, x, y} = frame({width, height: 290, xAxis, yAxis, xTitle, label: `Gain against ${xTitle}`});
  chart.append(svg('line', {class: 'guide', x1: x(0), y1: y(0), x2: x(xAxis.high), y2: y(xAxis.high * point.speedup / 100)}));
  for (const line of [...lines].reverse()) {
    const tip = `${line.label}: ${percent(shareOf(line))} ${xTitle}, gain ${gainText(line.headline)}, ${line.verdict_label}`;
    chart.append(svg('g', {class: line.tone}, measuredMark(line.headline, x(shareOf(line)), y, tip)));
  }
  const isNotable = (line) => isFinding(line) || shareOf(line) > xAxis.high / 3;
  chart.append(...labelMarks(lines.map((line) => ({
    x: x(shareOf(line)), y: y(line.headline.gain), text: isNotable(line) && line.label.split('/').at(-1),
  })), width));
  return chart;
}
