// Which tracks the time line has, and in what order.

/** A thread that spends less of its time on anything but idle waits is folded away, as is one with less of the path in its view. */
const LEAST_BUSY_SHARE = 0.01;

/** Notes for each thread when it was first seen, and whether it is idle or off the critical path. Returns those that were seen. */
function surveyThreads(model) {
  const {events, wakes, doings, path} = model;
  return model.threads.filter((thread) => {
    let [busy, all] = [0, 0];
    for (let row = events.first[thread.id]; row < events.first[thread.id + 1]; row++) {
      if (isAllocation(doings.kind[events.doing[row]])) continue;
      all += events.weight[row];
      if (doings.state[events.doing[row]] !== IDLE) busy += events.weight[row];
    }
    const begin = Math.min(...[events, wakes].map((table) => (table.first[thread.id] < table.first[thread.id + 1] ? table.begin[table.first[thread.id]] : Infinity)));
    const onPath = path.weight.subarray(path.first[thread.id], path.first[thread.id + 1]).reduce((sum, weight) => sum + weight, 0);
    Object.assign(thread, {begin, isIdle: busy < LEAST_BUSY_SHARE * all, isOffPath: onPath < LEAST_BUSY_SHARE * model.elapsed});
    return all > 0;
  });
}

/** In the order in which processes began, so that a build reads from the top left. */
function processTracks(threads, namesProcesses) {
  const processes = new Map();
  for (const thread of threads) {
    const key = `${thread.pid} ${thread.process}`;
    if (!processes.has(key)) processes.set(key, {begin: Infinity, threads: []});
    const process = processes.get(key);
    process.begin = Math.min(process.begin, thread.begin);
    process.threads.push(thread);
  }
  // Those that were there from the start are seen first in no telling order.
  const startOf = ({begin}) => Math.floor(begin / 1e4);
  return [...processes.values()].sort((a, b) => startOf(a) - startOf(b) || a.threads[0].pid - b.threads[0].pid).flatMap(({threads: members}) => {
    const hasHead = namesProcesses && members.length > 1;
    const {process, pid} = members[0];
    return [
      ...(hasHead ? [{type: 'process', name: process, id: pid, threads: members}] : []),
      ...members.sort((a, b) => a.tid - b.tid).map((thread) =>
        ({type: 'thread', name: (hasHead ? thread.name : thread.label) || 'all samples', id: thread.tid, threads: [thread], thread, isInner: hasHead})),
    ];
  });
}

/** `pinned` stay in sight while the others scroll. */
function listTracks(model, seen) {
  const matching = new Set(threadsMatching(model, state.threads));
  const threads = seen.filter((thread) => matching.has(thread));
  const showsPath = state.measure === MEASURE.path.key && model.path.rows > 0;
  const isFolded = (thread) => (showsPath ? thread.isOffPath : thread.isIdle);
  const folded = threads.every(isFolded) ? [] : threads.filter(isFolded);
  const foldName = showsPath ? counted(folded.length, 'other thread') : counted(folded.length, 'idle thread');
  const namesProcesses = threads.some((thread) => thread.pid !== threads[0].pid);
  const pinned = [
    threads.length > 1 && {type: 'cores', name: 'Busy cores', threads},
    ...[...new Set(model.progress.point)].slice(0, 3).map((point) => ({type: 'progress', name: `Visits: ${model.pointNames[point]}`, point})),
    model.requests.rows > 0 && {type: 'requests', name: 'Slowest requests'},
    model.path.rows > 0 && {type: 'path', name: 'Critical path', threads: model.threads},
  ];
  const scrolling = [
    ...processTracks(folded.length > 0 ? threads.filter((thread) => !isFolded(thread)) : threads, namesProcesses),
    folded.length > 0 && {type: 'fold', name: `${state.unfolded ? '▾' : '▸'} ${foldName}`, threads: folded},
    ...(state.unfolded ? processTracks(folded, namesProcesses) : []),
  ];
  return {pinned: pinned.filter(Boolean), scrolling: scrolling.filter(Boolean)};
}

/** Calls `visit(from, to, visits)` for each interval in which a point was visited. */
function eachProgress({progress}, point, visit) {
  let from = 0;
  for (let row = 0; row < progress.rows; row++) {
    if (progress.point[row] !== point) continue;
    visit(from, progress.end[row], progress.visits[row]);
    from = progress.end[row];
  }
}
