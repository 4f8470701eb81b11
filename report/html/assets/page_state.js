// All that the reader has chosen. It lives in the address, so that a view can be sent to somebody who has the file.

const TEXT = {empty: '', read: (text) => text};
const INDEX = {empty: null, read: (text) => (/^\d+$/.test(text) ? Number(text) : null)};
const FLAG = {empty: false, read: (text) => text === 'true'};
const numbers = (text) => text.split('_').map(Number).filter(Number.isFinite);
const LIST = {empty: null, read: (text) => (text ? numbers(text) : null)};
const PERIOD = {empty: null, read: (text) => (numbers(text)[0] < numbers(text)[1] ? numbers(text).slice(0, 2) : null)};

/** Times are in microseconds. */
const STATE_FIELDS = {
  point: INDEX, kind: TEXT, // of the ranking
  search: TEXT, threads: TEXT, picked: LIST, range: PERIOD, // the filters
  zoom: PERIOD, moment: LIST, unfolded: FLAG, // of the time line
  view: TEXT, measure: TEXT, idle: FLAG, merged: FLAG, inverted: FLAG, root: LIST, function: INDEX, file: TEXT, line: INDEX,
};

const state = {};
const watchers = [];

const changedState = () => Object.fromEntries(Object.entries(state)
    .filter(([key, value]) => value !== STATE_FIELDS[key].empty).map(([key, value]) => [key, [value].flat().join('_')]));

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [key, {empty, read}] of Object.entries(STATE_FIELDS)) state[key] = given.has(key) ? read(given.get(key)) : empty;
}

/** Calls `draw` at first, and whenever one of those fields has changed. */
function watch(keys, draw) {
  watchers.push({keys, draw, drawn: null});
}

function announce() {
  for (const watcher of watchers) {
    const now = JSON.stringify(watcher.keys.map((key) => state[key]));
    if (now === watcher.drawn) continue;
    watcher.drawn = now;
    watcher.draw();
  }
}

/** A step is one that the Back button undoes. Each letter of a search is none. */
function update(changes, {isStep = true} = {}) {
  Object.assign(state, changes);
  const address = `#${new URLSearchParams(changedState())}`;
  try {
    if (address !== (location.hash || '#')) history[isStep ? 'pushState' : 'replaceState'](null, '', address);
  } catch {
    // A page inside a notebook has no address of its own.
  }
  announce();
}

addEventListener('hashchange', () => {
  readAddress();
  announce();
});
