// Building blocks. Names from the profile only ever become text nodes or attribute values, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const fixed = (value, decimals = 1) => value.toFixed(decimals).replace(/^-(?=[0.]*$)/, '').replace('-', '−');
const percent = (value, decimals = 1) => `${fixed(value, decimals)}%`;
const signedPercent = (value) => (value >= 0.05 ? '+' : '') + percent(value);
const range = ({low, high}) => (low === null ? '' : `${fixed(low)} to ${fixed(high)}`);
const gainText = (point) => percent(point.gain) + (point.low === null ? '' : ` (${range(point)})`);
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function duration(seconds) {
  if (seconds >= 1 || seconds === 0) return `${seconds.toFixed(seconds >= 100 ? 0 : 2)} s`;
  if (seconds < 0.001) return `${(seconds * 1e6).toFixed(0)} µs`;
  return `${(seconds * 1000).toFixed(seconds >= 0.1 ? 0 : 1)} ms`;
}

const note = (...children) => html('p', {class: 'note'}, children);
const recordCommand = () => html('span', {class: 'code'}, 'causal record');
const button = (text, onclick, attributes = {}) => html('button', {type: 'button', onclick, ...attributes}, text);
const numberCell = (text) => html('td', {class: 'number'}, text);
const nameCell = (name, content = name) => html('td', {class: 'name code clipped', title: name}, content);

/** A heading that starts with `>` is for a column of numbers. */
function table(className, headings, rows) {
  const heading = (text) => html('th', {scope: 'col', class: text[0] === '>' && 'number'}, text.replace(/^>/, ''));
  return html('div', {class: 'scrolls'},
      html('table', {class: className}, html('thead', {}, html('tr', {}, headings.map(heading))), html('tbody', {}, rows)));
}

function section(id, title, ...children) {
  return html('section', {id}, html('h2', {}, title), children);
}

/** Buttons of which one is pressed, from pairs of a key and a name. Shows nothing if there is no choice. */
function choices(label, options, chosen, choose) {
  return html('div', {class: 'choices', role: 'group', 'aria-label': label, hidden: options.length < 2 && ''},
      options.map(([key, name]) => button(name, () => choose(key), {'aria-pressed': String(key === chosen)})));
}

/** Replaces an element's content. If the focus was in there, it goes to the like of what had it. */
function refill(container, ...children) {
  const identity = (control) => control.getAttribute('aria-label') ?? control.dataset.key ?? control.textContent;
  const focused = container.contains(document.activeElement) && identity(document.activeElement);
  container.replaceChildren();
  fill(container, {}, children);
  if (focused === false) return;
  const controls = [...container.querySelectorAll('button, input, select, summary, [tabindex]')];
  (controls.find((control) => identity(control) === focused) ?? container.closest('[tabindex]'))?.focus({preventScroll: true});
}

/** The first rows of a table, and a button for more. */
class RowLimit {
  constructor(first, redraw) {
    Object.assign(this, {first, redraw, rows: first});
  }

  cut(items) {
    return items.slice(0, this.rows);
  }

  button(items) {
    const isAll = this.rows >= items.length;
    const next = isAll ? this.first : 4 * this.rows;
    const text = isAll ? 'Show fewer' : next >= items.length ? `Show all ${items.length}` : `Show ${next} of ${items.length}`;
    return items.length > this.first && button(text, () => {
      this.rows = next;
      this.redraw();
    }, {class: 'more', 'data-key': 'more'});
  }
}

const tooltip = {
  element: html('div', {id: 'tooltip', role: 'status', hidden: ''}),

  show({clientX, clientY}, ...children) {
    refill(this.element, children);
    this.element.hidden = false;
    const {offsetWidth: width, offsetHeight: height} = this.element;
    const top = clientY + 18 + height < innerHeight ? clientY + 18 : clientY - 10 - height;
    this.element.style.translate = `${Math.max(4, Math.min(clientX + 12, innerWidth - width - 20))}px ${Math.max(4, top)}px`;
  },

  hide() {
    this.element.hidden = true;
  },
};

/** Listens for the keys that `actions` names, and leaves the browser its own. */
function onKeys(element, actions) {
  element.addEventListener('keydown', (event) => {
    if (event.target !== element || event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}
