// From the packed tables of packed_tables.h to the model that every view reads. Times are in microseconds.

const [RUNNING, QUEUED, BLOCKED, IDLE] = [0, 1, 2, 3];
const STATE_NAMES = ['running', 'waiting for a core', 'blocked', 'idle'];
const STATE_COLOURS = ['user', 'runqueue', 'blocked', 'idle'];

/** In the order in which a track stacks them. Six hues are all that can be told apart, so kindred waits are hatched. */
const ACTIVITIES = [
  {label: 'user', name: 'running', colour: 'user', state: RUNNING},
  {label: 'kernel', name: 'in the kernel', colour: 'kernel', state: RUNNING},
  {label: 'runqueue', name: 'waiting for a core', colour: 'runqueue', state: QUEUED},
  {label: 'lock', name: 'lock', colour: 'lock'},
  {label: 'gil', name: 'GIL', colour: 'lock', isHatched: true},
  {label: 'condition', name: 'condition', colour: 'condition'},
  {label: 'disk', name: 'disk', colour: 'disk'},
  {label: 'page_fault', name: 'page fault', colour: 'disk', isHatched: true},
  {label: 'network', name: 'network', colour: 'network'},
  {label: 'pipe', name: 'pipe', colour: 'network', isHatched: true},
  {label: 'sleep', name: 'sleep', colour: 'sleep'},
  {label: 'child', name: 'child', colour: 'sleep', isHatched: true},
  {label: 'other_wait', name: 'other wait', colour: 'other'},
  {label: 'idle', name: 'idle', colour: 'idle', state: IDLE},
  {label: 'unmatched', name: 'no match', colour: 'unmatched'},
  {label: 'allocation', name: 'allocation', state: RUNNING},
].map((activity, index) => ({state: BLOCKED, index, ...activity}));
const ACTIVITY = Object.fromEntries(ACTIVITIES.map((activity) => [activity.label, activity]));

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Returns where the next column starts. The numbers may have more bits than the bit operators keep. */
function readColumn(bytes, start, column, areDifferences) {
  let at = start;
  let value = 0;
  for (let row = 0; row < column.length; row++) {
    const isNegative = bytes[at] & 1;
    let size = (bytes[at] & 127) >> 1;
    for (let scale = 64; bytes[at++] > 127; scale *= 128) size += (bytes[at] & 127) * scale;
    value = (areDifferences ? value : 0) + (isNegative ? -size - 1 : size);
    column[row] = value;
  }
  return at;
}

function unpack(bytes) {
  let at = bytes.indexOf(0);
  const tables = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at++)));
  for (const [table, name, rows, areDifferences] of tables.columns) {
    tables[table] ??= {rows};
    tables[table][name] = new Float64Array(rows);
    at = readColumn(bytes, at, tables[table][name], areDifferences);
  }
  return tables;
}

/** A thread's rows are those from `first[thread]` up to `first[thread + 1]`. */
function indexByThread(table, threadCount) {
  table.first = new Int32Array(threadCount + 1);
  for (let row = 0; row < table.rows; row++) table.first[table.thread[row] + 1]++;
  for (let thread = 0; thread < threadCount; thread++) table.first[thread + 1] += table.first[thread];
}

const overlap = (table, row, from, to) => Math.min(table.end[row], to) - Math.max(table.begin[row], from);

function prepareEvents(events, model) {
  indexByThread(events, model.threads.length);
  events.doing = new Int32Array(events.doing);
  events.end = new Float64Array(events.rows);
  for (let row = 0; row < events.rows; row++) {
    events.end[row] = events.begin[row] + (events.length[row] < 0 ? events.weight[row] : events.length[row]);
    model.elapsed = Math.max(model.elapsed, events.end[row]);
  }
  // The time that an event fills. An import's weights may count anything.
  events.filled = model.isImport ? events.count.map((count) => count * model.samplePeriod) : events.weight;
}

/** Only samples know which waits are idle. A thread's wakes at one stack are so if the samples that they meet mostly are. */
function markIdleWakes({wakes, events, doings, threads}) {
  wakes.isIdle = new Uint8Array(wakes.rows);
  for (const {id} of threads) {
    const votes = new Map();
    let first = events.first[id];
    for (let wake = wakes.first[id]; wake < wakes.first[id + 1]; wake++) {
      while (first < events.first[id + 1] && events.end[first] <= wakes.begin[wake]) first++;
      let vote = 0;
      for (let row = first; row < events.first[id + 1] && events.begin[row] < wakes.end[wake]; row++) {
        const state = doings.state[events.doing[row]];
        if (state >= BLOCKED) vote += (state === IDLE ? 1 : -1) * Math.max(0, overlap(events, row, wakes.begin[wake], wakes.end[wake]));
      }
      votes.set(wakes.doing[wake], (votes.get(wakes.doing[wake]) ?? 0) + vote);
    }
    for (let wake = wakes.first[id]; wake < wakes.first[id + 1]; wake++) wakes.isIdle[wake] = votes.get(wakes.doing[wake]) > 0;
  }
}

function prepareWakes(model) {
  const {wakes} = model;
  indexByThread(wakes, model.threads.length);
  wakes.doing = new Int32Array(wakes.doing);
  wakes.released = wakes.begin.map((begin, row) => begin + wakes.blocked[row]);
  wakes.end = wakes.released.map((released, row) => released + wakes.queued[row]);
  markIdleWakes(model);
}

function prepareCode(model) {
  model.functions = model.functions.map(([module, ...names], id) =>
    ({id, module, name: names[0], names, isKernel: module === model.kernelModule, file: '', lines: new Set()}));
  const {frames, nodes, doings} = model;
  frames.function = new Int32Array(frames.function);
  for (let frame = 0; frame < frames.rows; frame++) {
    const [code, file] = [model.functions[frames.function[frame]], model.files[frames.file[frame]]];
    code.file ||= file;
    if (file === code.file && frames.line[frame] > 0) code.lines.add(frames.line[frame]);
  }
  nodes.parent = nodes.parentBefore.map((before, node) => node - before);
  nodes.stacks = [];
  const activities = model.activities.map((label) => ACTIVITY[label] ?? ACTIVITY.other_wait);
  doings.kind = Array.from(doings.activity, (activity) => activities[activity]);
  doings.state = Uint8Array.from(doings.kind, (kind, doing) => (model.isImport ? RUNNING : doings.isIdle[doing] ? IDLE : kind.state));
}

/** In a tree of calls, threads of one name share a root, which passes for a function. */
function prepareThreads(model) {
  const roots = new Map();
  model.threads.forEach((thread, id) => {
    if (!roots.has(thread.root)) {
      roots.set(thread.root, model.functions.length);
      model.functions.push({id: model.functions.length, module: '', name: thread.root, names: [thread.root], isThread: true});
    }
    Object.assign(thread, {id, rootId: thread.root === '' ? -1 : roots.get(thread.root)});
    thread.title = [thread.label, thread.tid > 0 && thread.tid].filter(Boolean).join(' ') || 'all samples';
  });
}

/** The frames of what a thread was doing, from the outermost. */
function framesOf({nodes, doings}, doing) {
  const leaf = doings.node[doing];
  if (!nodes.stacks[leaf]) {
    const frames = [];
    for (let node = leaf; node > 0; node = nodes.parent[node]) frames.push(nodes.frame[node]);
    nodes.stacks[leaf] = Int32Array.from(frames.reverse());
  }
  return nodes.stacks[leaf];
}

const functionOf = (model, frame) => model.functions[model.frames.function[frame]];

/** The innermost of the user's own frames, or else the innermost. */
function ownFrameOf(model, doing) {
  const frames = framesOf(model, doing);
  return frames.findLast((frame) => model.frames.isOwn[frame]) ?? frames.at(-1);
}

/** A few words for where a thread was. */
function whereabouts(model, doing) {
  if (model.doings.place[doing] >= 0) return model.places[model.doings.place[doing]];
  const frame = ownFrameOf(model, doing);
  return frame === undefined ? '[no stack]' : fittingName(functionOf(model, frame).names, 60);
}

async function loadModel(base64) {
  const model = unpack(await inflate(base64));
  model.isImport = model.origin === 'import';
  model.sources = new Map(model.sources.map(({file, lines}) => [file, new Map(lines)]));
  prepareCode(model);
  prepareThreads(model);
  prepareEvents(model.events, model);
  prepareEvents(model.path, model);
  prepareWakes(model);
  model.hasTimes &&= model.events.rows > 0 && model.elapsed > 0;
  return model;
}
