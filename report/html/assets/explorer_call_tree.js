// The call tree, top-down or inverted.

const FIRST_CHILDREN = 30;
const DEEPEST_OPENED = 24;
/** Where the reader has not opened a row, callees with less of the whole are left under "more". */
const LEAST_OPENED_SHARE = 0.01;

class CallTreeView {
  element = html('div', {id: 'call-tree', tabindex: 0, role: 'group', 'aria-label': 'Call tree: arrows move and open, Enter shows the source'});
  /** By the key of a node: how many of its children are shown. It outlasts a change of the selection. */
  opened = new Map();
  currentKey = null;

  constructor(model) {
    this.model = model;
    const step = (rows) => () => this.choose(this.rows[clamp(this.rows.indexOf(this.current) + rows, 0, this.rows.length - 1)]);
    onKeys(this.element, {
      ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(15), PageUp: step(-15), Home: step(-Infinity), End: step(Infinity),
      ArrowRight: () => (this.current && this.current.shown === 0 ? this.toggle(this.current) : step(1)()),
      ArrowLeft: () => (this.current?.shown > 0 ? this.toggle(this.current) : this.choose(this.current?.parent ?? this.current)),
      Enter: () => (this.current?.node?.function.file ? showSource(this.current.node.function) : this.current && this.toggle(this.current)),
    });
  }

  /** Until the reader decides, the heaviest path from the top is open. */
  listRows(tree) {
    const rows = [];
    const childRows = (parent, shown) => {
      const {children} = parent.node;
      const more = children.length > shown ? [{parent, key: `${parent.key}/more`, shown: 0, hidden: children.length - shown}] : [];
      return [...children.slice(0, shown).map((node, index) =>
        ({node, parent, key: `${parent.key}/${node.id}`, isHeaviest: parent.isHeaviest && index === 0})), ...more].reverse();
    };
    const notable = ({children}) => clamp(children.filter((child) => child.weight >= LEAST_OPENED_SHARE * tree.root.weight).length, 1, FIRST_CHILDREN);
    const top = {node: tree.root, key: tree.isInverted ? 'up' : 'down', isHeaviest: !tree.isInverted, isTop: true};
    for (const waiting = childRows(top, this.opened.get(top.key) ?? Math.max(notable(tree.root), tree.isInverted ? FIRST_CHILDREN : 5)); waiting.length > 0;) {
      const row = waiting.pop();
      rows.push(row);
      if (!row.node) continue;
      const wanted = this.opened.get(row.key) ?? (row.isHeaviest && row.node.depth < DEEPEST_OPENED ? notable(row.node) : 0);
      row.shown = Math.min(wanted, row.node.children.length);
      if (row.shown > 0) waiting.push(...childRows(row, row.shown));
    }
    return rows;
  }

  toggle(row) {
    if (row.node) this.opened.set(row.key, row.shown > 0 ? 0 : FIRST_CHILDREN);
    else this.opened.set(row.parent.key, Math.max(FIRST_CHILDREN, 4 * (row.parent.node.children.length - row.hidden)));
    this.draw(this.sums);
  }

  choose(row) {
    if (!row || row.isTop) return;
    this.currentKey = row.key;
    if (row.node && row.node.id !== state.function) update({function: row.node.function.isThread ? null : row.node.id}, {isStep: false});
    this.draw(this.sums);
    this.element.querySelector('.current')?.scrollIntoView({block: 'nearest'});
  }

  rowElement(row, index) {
    const {model, sums} = this;
    const {node} = row;
    const indent = {class: 'call clipped', style: `--depth: ${row.parent.node.depth}`};
    const attributes = {id: `call-${index}`, class: row === this.current && 'current', 'aria-level': row.parent.node.depth + 1};
    if (!node) {
      const rest = row.parent.node.children.slice(-row.hidden).reduce((sum, child) => sum + child.weight, 0);
      return html('tr', {...attributes, class: `rest ${attributes.class || ''}`, onclick: () => this.toggle(row)},
          numberCell(shareText(rest, sums.total)), numberCell(weightText(model, sums.measure, rest)), html('td', {colspan: 2}),
          html('td', indent, html('span', {class: 'twist'}, '…'), `${row.hidden} more`));
    }
    const canOpen = node.children.length > 0;
    const toggle = (event) => {
      event.stopPropagation();
      this.toggle(row);
    };
    return html('tr', {...attributes, 'aria-expanded': canOpen && String(row.shown > 0), onclick: () => this.choose(row)},
        numberCell(shareText(node.weight, sums.total)), numberCell(weightText(model, sums.measure, node.weight)),
        numberCell(node.self > 0 ? shareText(node.self, sums.total) : ''), html('td', {class: 'bar'}, stateBar(node, sums.total)),
        html('td', {...indent, title: node.function.name},
            html('span', {class: 'twist', onclick: toggle}, !canOpen ? '' : row.shown > 0 ? '▾' : '▸'),
            html('span', {class: isFound(model, node.function) ? 'code found' : 'code'}, fittingName(node.function.names, Math.max(30, 80 - node.depth)))),
        sourceCells(model, node.function, {tabindex: -1}));
  }

  draw(sums) {
    if (sums !== this.sums || state.inverted !== this.tree.isInverted) this.tree = new CallTree(this.model, sums.stacks, state.inverted);
    this.sums = sums;
    this.rows = this.listRows(this.tree);
    this.current = this.rows.find((row) => row.key === this.currentKey);
    const rows = table('calls', ['>Total', `>${amountHeading(this.model, sums)}`, '>Self', '', state.inverted ? 'Function, then its callers' : 'Function, then what it calls',
      ...sourceHeadings(this.model)], this.rows.map((row, index) => this.rowElement(row, index)));
    rows.firstChild.setAttribute('role', 'treegrid');
    this.element.replaceChildren(rows);
    this.element.setAttribute('aria-activedescendant', this.current ? `call-${this.rows.indexOf(this.current)}` : '');
  }
}
