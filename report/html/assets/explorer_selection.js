// The part of the profile that the filters leave, and its sums.

const FILTERS = ['search', 'threads', 'picked', 'range'];
const isNarrowed = () => FILTERS.some((key) => state[key]);

const isAllocation = (kind) => kind === ACTIVITY.allocation;
const MEASURES = [
  {key: 'cpu', name: 'CPU', table: 'events', holds: (kind) => kind.state === RUNNING && !isAllocation(kind)},
  {key: 'wall', name: 'Wall clock', table: 'events', hasWaits: true, holds: (kind) => !isAllocation(kind)},
  {key: 'offcpu', name: 'Off CPU', table: 'events', hasWaits: true, holds: (kind) => kind.state !== RUNNING},
  {key: 'path', name: 'Critical path', table: 'path', hasWaits: true, holds: () => true},
  {key: 'alloc', name: 'Allocations', table: 'events', holds: isAllocation},
];
const MEASURE = Object.fromEntries(MEASURES.map((measure) => [measure.key, measure]));
const IMPORTED = {key: 'cpu', name: 'Imported stacks', table: 'events', holds: () => true};

function measuresOf(model) {
  const kindsIn = (events) => [...new Set(Array.from(new Set(events.doing), (doing) => model.doings.kind[doing]))];
  const kinds = {events: kindsIn(model.events), path: kindsIn(model.path)};
  if (model.isImport) return kinds.events.length > 0 ? [IMPORTED] : [];
  return MEASURES.filter((measure) => kinds[measure.table].some(measure.holds));
}

function bytesText(bytes) {
  const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, 4);
  return `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

const timeText = (microseconds) => duration(microseconds / 1e6);
const shareText = (part, whole, decimals = 1) => percent(whole > 0 ? 100 * part / whole : 0, decimals);

function weightText(model, measure, weight) {
  if (measure === MEASURE.alloc) return bytesText(weight);
  const amount = weight * model.weightStep;
  if (!model.isImport || model.importUnit === 'nanoseconds') return duration(amount / 1e9);
  return `${amount.toLocaleString('en', amount < 100 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0})} ${model.importUnit}`;
}

/** A number is the id of a thread or process. Anything else is searched for in the names of threads, or else of processes. */
function threadsMatching(model, query) {
  const tests = query.split(',').map((term) => term.trim()).filter(Boolean).map((term) => {
    const isId = (thread) => [thread.tid, thread.pid].some((id) => String(id) === term);
    const matches = matcher(term);
    const isNamed = (thread) => matches(thread.name) || matches(thread.label);
    return [isId, isNamed].find((test) => model.threads.some(test)) ?? ((thread) => matches(thread.process));
  });
  return model.threads.filter((thread) => tests.length === 0 || tests.some((test) => test(thread)));
}

/** For each function and each doing, whether the search finds it: by a function's name, its file or its module. */
function searchCode(model, query) {
  const matches = matcher(query);
  const functions = Uint8Array.from(model.functions, ({name, file, module, isThread}) =>
    !isThread && (matches(name) || matches(file) || matches(module)));
  const nodes = new Uint8Array(model.nodes.rows);
  for (let node = 1; node < nodes.length; node++) {
    nodes[node] = nodes[model.nodes.parent[node]] | functions[model.frames.function[model.nodes.frame[node]]];
  }
  return {functions, doings: Uint8Array.from(model.doings.node, (node) => nodes[node])};
}

/** Keeps the latest result. */
function remembered(compute) {
  let [key, result] = [];
  return (model, ...values) => {
    const now = JSON.stringify(values);
    if (now !== key) [key, result] = [now, compute(model, ...values)];
    return result;
  };
}

const rememberedSearch = remembered((model, query) => (query ? searchCode(model, query) : null));
const searchOf = (model) => rememberedSearch(model, state.search);

function chosenThreads(model) {
  const picked = new Set(state.picked);
  return threadsMatching(model, state.threads).filter((thread) => picked.size === 0 || picked.has(thread.id));
}

/** Calls `visit(row, share)` with the share of each of a thread's events that lies in the range. */
function eachInRange(events, thread, visit) {
  const [from, to] = state.range ?? [-Infinity, Infinity];
  const {begin, end} = events;
  for (let row = events.first[thread]; row < events.first[thread + 1] && begin[row] <= to; row++) {
    if (begin[row] >= from && end[row] <= to) visit(row, 1);
    else if (end[row] > from && begin[row] < to) visit(row, (Math.min(end[row], to) - Math.max(begin[row], from)) / (end[row] - begin[row]));
  }
}

/**
 * The distinct stacks of a measure, for each root. `total` is their weight had there been no search, so that shares
 * mean the same with one as without, and `idle` is that of the idle waits, whether or not they are left out.
 */
function sumStacks(model, measure) {
  const events = model[measure.table];
  const found = searchOf(model)?.doings;
  const isHeld = Uint8Array.from(model.doings.kind, measure.holds);
  const sums = {measure, stacks: [], total: 0, matched: 0, idle: 0, variance: 0};
  const latest = new Int32Array(model.doings.rows).fill(-1);
  for (const thread of chosenThreads(model).sort((a, b) => a.rootId - b.rootId)) {
    const root = state.merged ? -1 : thread.rootId;
    eachInRange(events, thread.id, (row, share) => {
      const doing = events.doing[row];
      if (!isHeld[doing]) return;
      const weight = share * events.weight[row];
      const stackState = model.doings.state[doing];
      if (stackState === IDLE) sums.idle += weight;
      if (stackState === IDLE && !state.idle) return;
      sums.total += weight;
      sums.variance += weight * events.weight[row] / Math.max(events.count[row], 1);
      if (found && !found[doing]) return;
      sums.matched += weight;
      if (latest[doing] < 0 || sums.stacks[latest[doing]].root !== root) {
        latest[doing] = sums.stacks.push({root, doing, state: stackState, frames: framesOf(model, doing), weight: 0}) - 1;
      }
      sums.stacks[latest[doing]].weight += weight;
    });
  }
  return sums;
}

const rememberedStacks = remembered((model, key) => sumStacks(model, model.isImport ? IMPORTED : MEASURE[key]));
const selectedStacks = (model, measure) =>
  rememberedStacks(model, measure.key, state.idle, state.merged, FILTERS.map((key) => state[key]));
