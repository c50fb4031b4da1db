// The table of applications. The address holds its filters, order and page, and the controls are drawn from that.
// Only one page of rows is ever in the document.
const PAGE_LENGTH = 25;
const collator = new Intl.Collator("en", { numeric: true });
const keys = layout.columns.map(([title]) => title.toLowerCase().replaceAll(" ", "-"));
const waitColumn = keys.indexOf("wait");
let drawn = {};
// In a notebook's frame the address cannot take a query, so a copy does.
const addressCopy = location.protocol === "about:" ? new URL(location) : null;
const query = () => (addressCopy ?? location).search;

// Any change but a turn of the page goes back to the first.
function change(settings) {
  const address = addressCopy ?? new URL(location);
  for (const [key, value] of Object.entries({ page: "", ...settings })) {
    if (value) address.searchParams.set(key, value); else address.searchParams.delete(key);
  }
  if (!addressCopy) history.replaceState(null, "", address);
  drawTable();
}

const headers = layout.columns.map(([title, kind], column) => {
  const onclick = () => {
    const ascends = drawn.column === column ? drawn.sign < 0 : isText(kind);
    change({ sort: `${ascends ? "" : "-"}${keys[column]}` });
  };
  return make("th", alignment(kind), make("button", { onclick }, title));
});

const choosers = layout.columns.flatMap(([title, kind], column) => {
  if (kind !== "choice") return [];
  const values = [...new Set(attempts.map(({ cells }) => texts[cells[column]]))].sort(collator.compare);
  const onchange = ({ target }) => change({ [keys[column]]: target.value });
  const select = make("select", { ariaLabel: title, onchange, hidden: values.length < 2 },
    make("option", { value: "" }, `${title}: all`), values.map((value) => make("option", { value }, value)));
  return [{ column, select }];
});

function comparison(column, sign) {
  if (column < 0) return (one, other) => one.number - other.number;
  const figure = (cell) => cell.atLeast ?? cell;
  const compare = isText(layout.columns[column][1])
    ? (one, other) => collator.compare(texts[one], texts[other])
    : (one, other) => figure(one) - figure(other);
  return (one, other) => {
    const [cell, otherCell] = [one.cells[column], other.cells[column]];
    // A stuck job waits for good.
    return (column === waitColumn && sign * (one.isStuck - other.isStuck)) || (cell === null) - (otherCell === null)
      || (cell !== otherCell && sign * compare(cell, otherCell)) || one.number - other.number;
  };
}

const wordsOf = (attempt) => attempt.words ??=
  [...attempt.cells.filter((_, at) => isText(layout.columns[at][1])), attempt.label, ...attempt.keywords]
    .map((text) => texts[text]).join(" ").toLowerCase();

function rowOf(attempt) {
  const cells = cellsOf(layout.columns, attempt.cells);
  cells[0].replaceChildren(make("div", {}, make("a", { href: `#job-${attempt.number}` }, nameOf(attempt)),
    attempt.isStuck && make("b", { className: "bad" }, " stuck"),
    texts[attempt.label] && make("div", { className: "note" }, texts[attempt.label])));
  return make("tr", {}, cells);
}

function drawTable() {
  const settings = new URLSearchParams(query()), sort = settings.get("sort") ?? "-wait";
  const column = keys.indexOf(sort.replace(/^-/, "")), sign = sort.startsWith("-") ? -1 : 1;
  if (column !== drawn.column || sign !== drawn.sign) attempts.sort(comparison(column, sign));
  headers.forEach((header, at) => header.ariaSort = at !== column ? null : sign > 0 ? "ascending" : "descending");

  const search = settings.get("filter") ?? "", words = search.toLowerCase().split(/\s+/).filter(Boolean);
  // Setting it would end a composition that is under way.
  if (byId("search").value !== search) byId("search").value = search;
  for (const { column, select } of choosers) {
    select.value = settings.get(keys[column]) ?? "";
    select.selectedIndex = Math.max(0, select.selectedIndex);
  }
  const choices = choosers.map(({ column, select }) => [column, select.value]).filter(([, value]) => value);
  const rows = attempts.filter((attempt) => choices.every(([column, value]) => texts[attempt.cells[column]] === value)
    && words.every((word) => wordsOf(attempt).includes(word)));

  const pages = Math.ceil(rows.length / PAGE_LENGTH);
  const page = Math.max(1, Math.min(pages, parseInt(settings.get("page")) || 1)), first = (page - 1) * PAGE_LENGTH;
  const shown = rows.slice(first, first + PAGE_LENGTH);
  byId("table").tBodies[0].replaceChildren(...shown.map(rowOf));
  byId("range").textContent =
    rows.length ? `${count(first + 1)} to ${count(first + shown.length)} of ${count(rows.length)}` : "None match";
  for (const [id, to] of [["previous", page - 1], ["next", page + 1]]) {
    const exists = to >= 1 && to <= pages;
    // A button that is really disabled would lose the focus.
    byId(id).ariaDisabled = String(!exists);
    byId(id).onclick = () => exists && change({ page: to > 1 ? to : "" });
  }
  markWideTables();
  drawn = { column, sign, search: query() };
}

byId("table").tHead.append(make("tr", {}, headers));
byId("filters").append(...choosers.map(({ select }) => select));
byId("search").oninput = ({ target }) => change({ filter: target.value });
