// Selected stacks, summed by call path and by function.

/** A weight, and its parts by state. */
class Tally {
  weight = 0;
  self = 0;
  states = [0, 0, 0, 0];

  add(stack) {
    this.weight += stack.weight;
    this.states[stack.state] += stack.weight;
  }
}

function tallyOf(stacks) {
  const tally = new Tally();
  for (const stack of stacks) tally.add(stack);
  return tally;
}

const byWeight = (a, b) => b.weight - a.weight;

/** The stacks that start alike. Its children are worked out when they are asked for: most never are. */
class CallNode extends Tally {
  stacks = [];
  #children = null;

  constructor(tree, parent, id) {
    super();
    Object.assign(this, {tree, parent, id, depth: parent ? parent.depth + 1 : 0, function: tree.model.functions[id]});
  }

  /** The ids that lead here from the root. */
  get path() {
    const ids = [];
    for (let node = this; node.parent; node = node.parent) ids.push(node.id);
    return ids.reverse();
  }

  /** Heaviest first. */
  get children() {
    if (this.#children) return this.#children;
    const children = new Map();
    let child = null;
    for (const stack of this.stacks) {
      const id = this.tree.idAt(stack, this.depth);
      if (id < 0) continue;
      if (child?.id !== id) child = children.get(id);
      if (!child) children.set(id, child = new CallNode(this.tree, this, id));
      child.stacks.push(stack);
      child.add(stack);
      if (this.tree.isInverted ? this.depth === 0 : this.tree.idAt(stack, child.depth) < 0) child.self += stack.weight;
    }
    return (this.#children = [...children.values()].sort(byWeight));
  }
}

class CallTree {
  constructor(model, stacks, isInverted) {
    Object.assign(this, {model, isInverted});
    this.root = new CallNode(this, null, -1);
    this.root.stacks = stacks;
    for (const stack of stacks) this.root.add(stack);
  }

  /** The function or thread at that depth of a stack, or -1 past its end. */
  idAt({root, frames}, depth) {
    const index = this.isInverted ? frames.length - 1 - depth : depth - (root < 0 ? 0 : 1);
    return index === -1 ? root : index < 0 || index >= frames.length ? -1 : this.model.frames.function[frames[index]];
  }

  /** As far along the path as the selection goes. */
  find(path) {
    let node = this.root;
    for (const id of path ?? []) {
      const child = node.children.find((one) => one.id === id);
      if (!child) break;
      node = child;
    }
    return node;
  }
}

/** Adds a stack to a function's tally, once however often it recurs. */
function tallyOnce(tallies, model, id, stack) {
  const tally = (tallies[id] ??= Object.assign(new Tally(), {function: model.functions[id], latest: null}));
  if (tally.latest !== stack) tally.add(stack);
  tally.latest = stack;
  return tally;
}

/** Bytes belong to the user's code that asked for them, or all would belong to `operator new`. */
const selfFrame = (model, measure, stack) => (measure === MEASURE.alloc ? ownFrameOf(model, stack.doing) : stack.frames.at(-1));

/** By function id, with holes. */
function functionTallies(model, sums) {
  if (sums.functions) return sums.functions;
  sums.functions = new Array(model.functions.length);
  for (const stack of sums.stacks) {
    for (const frame of stack.frames) tallyOnce(sums.functions, model, model.frames.function[frame], stack);
    if (stack.frames.length > 0) sums.functions[model.frames.function[selfFrame(model, sums.measure, stack)]].self += stack.weight;
  }
  return sums.functions;
}

function neighboursOf(model, stacks, id) {
  const [callers, callees] = [[], []];
  const ids = model.frames.function;
  for (const stack of stacks) {
    const {frames} = stack;
    for (let index = 0; index < frames.length; index++) {
      if (ids[frames[index]] !== id) continue;
      if (index > 0) tallyOnce(callers, model, ids[frames[index - 1]], stack);
      if (index + 1 < frames.length) tallyOnce(callees, model, ids[frames[index + 1]], stack);
    }
  }
  return {callers: callers.filter(Boolean).sort(byWeight), callees: callees.filter(Boolean).sort(byWeight)};
}
