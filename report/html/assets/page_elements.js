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
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function duration(seconds) {
  if (seconds >= 1 || seconds === 0) return `${seconds.toFixed(seconds >= 100 ? 0 : 2)} s`;
  return `${(seconds * 1000).toFixed(seconds >= 0.1 ? 0 : 1)} ms`;
}

const note = (...children) => html('p', {class: 'note'}, children);
const numberCell = (text) => html('td', {class: 'number'}, text);
const nameCell = (name, content = name) => html('td', {class: 'name code clipped', title: name}, content);

/** A heading that starts with `>` is for a column of numbers. */
function table(className, headings, rows) {
  const heading = (text) => html('th', {scope: 'col', class: text[0] === '>' && 'number'}, text.replace(/^>/, ''));
  return html('div', {class: 'scrolls'},
      html('table', {class: className}, html('thead', {}, html('tr', {}, headings.map(heading))), html('tbody', {}, rows)));
}

function section(id, title, ...children) {
  return html('section', {id, 'data-title': title}, html('h2', {}, title), children);
}

/** Buttons of which one is pressed. Chooses the first at once, and shows nothing if there is no other. */
function choices(label, names, choose) {
  const press = (chosen) => {
    buttons.forEach((button, index) => button.setAttribute('aria-pressed', index === chosen));
    choose(chosen);
  };
  const buttons = names.map((name, index) => html('button', {type: 'button', onclick: () => press(index)}, name));
  press(0);
  return html('div', {class: 'choices', role: 'group', 'aria-label': label, hidden: names.length < 2 && ''}, buttons);
}
