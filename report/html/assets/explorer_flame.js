// The page's flame graph. Frames of one colour are one path, since thousands of elements would be slow to redraw.

const FLAME_ROW = 20;
const FLAME_LETTER = 7.3;
const NARROWEST_FRAME = 1;
/** Deeper frames come into view by zooming. */
const MOST_FLAME_ROWS = 200;
const ROWS_OF_SLIVERS = 6;
const WIDEST_SLIVER = 8;

/** A frame has a strip of its states along its foot if the largest has less of it than this. */
const PURE_SHARE = 0.9;
const STRIP_HEIGHT = 3;
const STATE_FAMILIES = ['warm', 'queued', 'cool', 'idle'];

/** By what most of its time was, as in flame_graph.cpp. */
const frameFamily = ({states}, measure) => (measure === MEASURE.alloc ? 'green' : STATE_FAMILIES[states.indexOf(Math.max(...states))]);

const boxOutline = (x, y, width, height) => `M${x.toFixed(1)} ${y}h${width.toFixed(1)}v${height}h-${width.toFixed(1)}z`;
const drawnWidth = ({width}) => (width > 3 ? width - 1 : width);

/** One path for each state. */
function stateStrips(boxes) {
  const outlines = STATE_NAMES.map(() => '');
  for (const box of boxes) {
    const {states, weight} = box.node;
    if (box.width <= WIDEST_SLIVER || Math.max(...states) >= PURE_SHARE * weight) continue;
    let x = box.left;
    states.forEach((part, index) => {
      const width = drawnWidth(box) * part / weight;
      if (part > 0) outlines[index] += boxOutline(x, (box.row + 1) * FLAME_ROW - 1 - STRIP_HEIGHT, width, STRIP_HEIGHT);
      x += width;
    });
  }
  return outlines.map((outline, index) => outline !== '' && svg('path', {class: `strip ${STATE_FAMILIES[index]}`, d: outline}));
}

const FLAME_LEGEND = [
  ['warm', 'running'], ['kernel', 'in the kernel'], ['queued', 'waiting for a core'], ['cool', 'blocked'], ['idle', 'idle'],
  ['match', 'matches the search'],
];

const byName = (a, b) => (a.function.name < b.function.name ? -1 : 1);

/** The zoomed frame's callers span the graph, and so does it. */
function layOutFlame(zoomed, width) {
  const boxes = [];
  for (let node = zoomed.parent; node; node = node.parent) boxes.push({node, left: 0, width, isCaller: true});
  boxes.reverse().splice(1, Math.max(0, boxes.length - MOST_FLAME_ROWS / 4));
  boxes.forEach((box, row) => Object.assign(box, {row}));
  const first = boxes.push({node: zoomed, left: 0, width, row: boxes.length}) - 1;
  for (let next = first; next < boxes.length; next++) {
    const {node, row} = boxes[next];
    let {left} = boxes[next];
    if (row === MOST_FLAME_ROWS) break;
    for (const child of [...node.children].sort(byName)) {
      const pixels = width * child.weight / zoomed.weight;
      if (pixels >= NARROWEST_FRAME) boxes.push({node: child, left, width: pixels, row: row + 1});
      left += pixels;
    }
  }
  const lastRow = (boxes.findLast((box) => box.width > WIDEST_SLIVER)?.row ?? 0) + ROWS_OF_SLIVERS;
  return boxes.filter((box) => box.row <= lastRow);
}

class FlameView {
  graph = svg('svg', {tabindex: 0, role: 'application', 'aria-label': 'Flame graph: arrows move, Enter zooms, Escape zooms out'});
  key = html('div', {class: 'legend'});
  element = html('div', {class: 'flame'}, this.key, this.graph);
  marker = svg('rect', {class: 'marker', height: FLAME_ROW - 1});

  constructor(model) {
    this.model = model;
    fill(this.graph, {
      onpointermove: (event) => this.point(this.boxAt(event), event),
      onpointerleave: () => this.point(null),
      onblur: () => this.point(null),
      onclick: (event) => this.zoom(this.boxAt(event)),
    }, []);
    const move = (find) => () => {
      const from = this.current ?? this.boxes.find((box) => box.node === this.zoomed);
      this.point(find(from) ?? from);
    };
    const beside = (step) => move((from) => this.boxes.filter((box) => box.row === from.row).find((_, index, row) => row[index - step] === from));
    onKeys(this.graph, {
      ArrowLeft: beside(-1), ArrowRight: beside(1),
      ArrowUp: move((from) => this.boxes.find((box) => box.node === from.node.parent)),
      ArrowDown: move((from) => this.boxes.filter((box) => box.node.parent === from.node).sort((a, b) => b.width - a.width)[0]),
      Enter: () => this.zoom(this.current), ' ': () => this.zoom(this.current), Escape: () => update({root: null}),
    });
    new ResizeObserver(() => requestAnimationFrame(() => {
      if (this.element.isConnected && this.element.clientWidth !== this.width) this.draw(this.sums);
    })).observe(this.element);
  }

  boxAt({clientX, clientY}) {
    const {left, top} = this.graph.getBoundingClientRect();
    const [x, row] = [clientX - left, Math.floor((clientY - top) / FLAME_ROW)];
    return this.boxes.find((box) => box.row === row && x >= box.left && x < box.left + box.width);
  }

  zoom(box) {
    if (!box) return;
    const {node} = box;
    tooltip.hide();
    update({root: node.parent ? node.path : null, function: node.parent && !node.function.isThread ? node.id : null});
  }

  /** Outlines a frame and describes it, beside the pointer if there is one. */
  point(box, pointer) {
    this.current = box;
    this.marker.remove();
    if (!box) return tooltip.hide();
    this.graph.append(fill(this.marker, {x: box.left, y: box.row * FLAME_ROW, width: box.width}, []));
    if (!pointer) this.marker.scrollIntoView({block: 'nearest'});
    const {left, top} = this.marker.getBoundingClientRect();
    const {node} = box;
    tooltip.show(pointer ?? {clientX: left, clientY: top + 4}, html('b', {class: 'code'}, node.parent ? fittingName(node.function.names, 300) : 'all'),
        html('div', {}, figuresText(this.model, this.sums, node)), node.parent !== null && note(homeOf(node.function)));
  }

  styleOf({node}) {
    if (!node.parent) return 'plain';
    if (isFound(this.model, node.function)) return 'match';
    return `${frameFamily(node, this.sums.measure)} ${node.function.isKernel ? 'kernel' : `shade${node.id % 3}`}`;
  }

  draw(sums) {
    if (sums !== this.sums || state.inverted !== this.tree.isInverted) this.tree = new CallTree(this.model, sums.stacks, state.inverted);
    Object.assign(this, {sums, width: this.element.clientWidth, zoomed: this.tree.find(state.root), current: null});
    this.boxes = layOutFlame(this.zoomed, this.width);
    const groups = new Map();
    for (const box of this.boxes) {
      const style = this.styleOf(box) + (box.isCaller ? ' caller' : '');
      if (!groups.has(style)) groups.set(style, {outline: '', labels: []});
      const group = groups.get(style);
      const y = box.row * FLAME_ROW;
      group.outline += boxOutline(box.left, y, drawnWidth(box), FLAME_ROW - 1);
      const label = fittingName(box.node.function?.names ?? ['all'], (box.width - 6) / FLAME_LETTER);
      if (label) group.labels.push(svg('text', {x: box.left + 3, y: y + 13}, label));
    }
    const strips = stateStrips(this.boxes).filter(Boolean);
    this.graph.replaceChildren(...[...groups].map(([style, {outline, labels}]) => svg('g', {class: style}, svg('path', {d: outline}), labels)), ...strips);
    fill(this.graph, {width: this.width, height: (this.boxes.at(-1).row + 1) * FLAME_ROW}, []);
    const styles = new Set([...this.graph.children].flatMap((part) => [...part.classList]));
    const entries = FLAME_LEGEND.filter(([style]) => styles.has(style) && (style !== 'warm' || !this.model.isImport));
    refill(this.key, entries.map(([style, name]) => html('span', {}, html('i', {class: style}), name)),
        strips.length > 0 && html('span', {class: 'aside'}, 'A frame has the colour of most of its time, and the whole mix along its foot.'),
        this.zoomed.parent !== null && button('Reset zoom', () => update({root: null}), {class: 'link'}));
  }
}
