// The table of functions, and the callers and callees of one.

/** Wilson's interval, as in the terminal's report. */
function shareInterval(part, {total, variance}) {
  const prior = 1.96 ** 2 / Math.max(1, total * total / variance);
  const share = Math.min(part / total, 1);
  const reach = Math.sqrt(prior * share * (1 - share) + prior * prior / 4);
  return {low: 100 * (share + prior / 2 - reach) / (1 + prior), high: 100 * (share + prior / 2 + reach) / (1 + prior)};
}

class FunctionsView {
  element = html('div', {id: 'functions'});
  limit = new RowLimit(25, () => this.draw(this.sums));
  order = 'self';

  constructor(model) {
    this.model = model;
  }

  draw(sums) {
    const {model, order} = this;
    this.sums = sums;
    const tallies = functionTallies(model, sums).filter((tally) => tally && (!state.search || isFound(model, tally.function)))
        .sort((a, b) => b[order] - a[order] || byWeight(a, b));
    const rows = this.limit.cut(tallies).map((tally) => html('tr', {},
        nameCell(tally.function.name, functionLink(model, tally.function)),
        numberCell(shareText(tally.self, sums.total)), numberCell(range(shareInterval(tally.self, sums))),
        numberCell(shareText(tally.weight, sums.total)), numberCell(weightText(model, sums.measure, tally.weight)),
        html('td', {class: 'bar'}, stateBar(tally, sums.total)), sourceCells(model, tally.function)));
    const sort = (key) => {
      this.order = key;
      this.draw(sums);
    };
    refill(this.element, choices('Order', [['self', 'By self'], ['weight', 'By total']], order, sort),
        table('rows', ['Function', '>Self', '>95% interval', '>Total', `>${amountHeading(model, sums)}`, '', ...sourceHeadings(model)], rows), this.limit.button(tallies));
  }
}

class CallersView {
  element = html('div', {id: 'callers'});
  limit = new RowLimit(15, () => this.draw(this.sums));

  constructor(model) {
    this.model = model;
  }

  neighbourTable(title, tallies, whole) {
    const {model, sums} = this;
    const rows = this.limit.cut(tallies).map((tally) => html('tr', {},
        nameCell(tally.function.name, functionLink(model, tally.function, 32)),
        numberCell(shareText(tally.weight, whole)), numberCell(weightText(model, sums.measure, tally.weight)),
        html('td', {class: 'bar'}, stateBar(tally, whole)), sourceCells(model, tally.function)));
    return html('div', {role: 'group', 'aria-label': title},
        rows.length > 0 ? table('rows', [title, '>Share', `>${amountHeading(model, sums)}`, '', ...sourceHeadings(model)], rows) : note(`${title}: none.`));
  }

  draw(sums) {
    const {model} = this;
    this.sums = sums;
    const tallies = functionTallies(model, sums);
    const code = chosenFunction(model) ?? tallies.filter(Boolean).sort((a, b) => b.self - a.self)[0]?.function;
    const tally = tallies[code?.id];
    if (!tally) return refill(this.element, note('The function is not in the selection.'));
    const {callers, callees} = neighboursOf(model, sums.stacks, code.id);
    refill(this.element,
        note('Shares are of the ', html('b', {}, weightText(model, sums.measure, tally.weight)), ' under ', functionLink(model, code),
            `. Its own code has ${shareText(tally.self, tally.weight)}. Click a caller or callee to move to it.`),
        html('div', {class: 'halves'}, this.neighbourTable('Callers', callers, tally.weight), this.neighbourTable('Callees', callees, tally.weight)),
        this.limit.button(callers.length > callees.length ? callers : callees));
  }
}
