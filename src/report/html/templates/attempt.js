// Draws the table of applications and the attempt views. Data enters the page only as text nodes.
"use strict";
const PAGE_LENGTH = 25;
const byId = (id) => document.getElementById(id);
const { layout, texts, attempts: encoded } = JSON.parse(byId("data").textContent);
const attempts = encoded.map(([number, cells, remarks, waits, explanations, unexplained, containers, containerCount]) =>
  ({ number, cells, remarks, waits, explanations, unexplained, containers, containerCount }));

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const count = (number) => number.toLocaleString("en-US");

function duration(millis) {
  const seconds = Math.floor(millis / 1000), minutes = Math.floor(seconds / 60);
  const padded = (number) => String(number % 60).padStart(2, "0");
  if (millis < 1000) return millis ? `${millis}ms` : "0s";
  if (seconds < 60) return `${seconds}.${Math.floor(millis / 100) % 10}s`;
  return minutes < 60 ? `${minutes}m ${padded(seconds)}s` : `${Math.floor(minutes / 60)}h ${padded(minutes)}m`;
}

const isText = (kind) => kind !== "time" && kind !== "count";
const show = (kind, cell) => cell === null ? "-" : isText(kind) ? texts[cell] : kind === "time" ? duration(cell) : count(cell);
const alignment = (kind) => ({ className: kind === "prose" ? kind : isText(kind) ? "text" : "" });
const cellsOf = (columns, cells) => columns.map(([, kind], at) => make("td", alignment(kind), show(kind, cells[at])));

// The table: only one page of rows is ever in the document.

const view = { rows: [], first: 0, column: null, sign: 1, choices: new Map() };
const collator = new Intl.Collator("en", { numeric: true });
const headers = layout.columns.map(([title, kind], column) =>
  make("th", alignment(kind), make("button", { onclick: () => sortBy(column) }, title)));

function sortBy(column) {
  const byText = isText(layout.columns[column][1]);
  view.sign = view.column === column ? -view.sign : byText ? 1 : -1;
  view.column = column;
  const compare = byText ? (one, other) => collator.compare(texts[one], texts[other]) : (one, other) => one - other;
  attempts.sort(({ cells: { [column]: one }, number }, { cells: { [column]: other }, number: otherNumber }) =>
    (one === null) - (other === null) || (one === other ? 0 : view.sign * compare(one, other)) || number - otherNumber);
  headers.forEach((header, at) => header.ariaSort = at !== column ? null : view.sign > 0 ? "ascending" : "descending");
  filter();
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean), choices = [...view.choices];
  const wordsOf = (attempt) => attempt.words ??=
    layout.columns.map(([, kind], at) => isText(kind) ? texts[attempt.cells[at]] : "").join(" ").toLowerCase();
  view.rows = attempts.filter((attempt) =>
    choices.every(([column, text]) => attempt.cells[column] === text) && words.every((word) => wordsOf(attempt).includes(word)));
  turnTo(0);
}

function turnTo(first) {
  const page = view.rows.slice(first, first + PAGE_LENGTH), total = view.rows.length;
  view.first = first;
  byId("table").tBodies[0].replaceChildren(...page.map((attempt) => {
    const cells = cellsOf(layout.columns, attempt.cells);
    cells[0].replaceChildren(make("a", { href: `#job-${attempt.number}` }, cells[0].textContent || "(no name)"));
    return make("tr", {}, cells);
  }));
  byId("range").textContent = total ? `${count(first + 1)} to ${count(first + page.length)} of ${count(total)}` : "None match";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_LENGTH >= total;
}

function chooser(title, column) {
  const values = [...new Set(attempts.map(({ cells }) => cells[column]))];
  values.sort((one, other) => collator.compare(texts[one], texts[other]));
  const onchange = ({ target: { value } }) => {
    if (value) view.choices.set(column, Number(value)); else view.choices.delete(column);
    filter();
  };
  return make("select", { ariaLabel: title, onchange, hidden: values.length < 2 },
    make("option", { value: "" }, `${title}: all`), values.map((value) => make("option", { value }, texts[value])));
}

// The attempt view.

function timeChart(title, waits, timeOf) {
  const parts = waits.filter(timeOf).sort((one, other) => timeOf(other) - timeOf(one));
  const total = parts.reduce((sum, wait) => sum + timeOf(wait), 0);
  const rows = parts.flatMap((wait) => {
    const [name, colour] = wait, bar = make("i", { className: `c${colour}` });
    bar.style.width = `${100 * timeOf(wait) / total}%`;
    return [make("div", {}, texts[name]), make("div", { className: "bar" }, bar, make("span", {}, duration(timeOf(wait))))];
  });
  return total && make("figure", {}, make("figcaption", {}, make("b", {}, `${title}: ${duration(total)}`)),
    make("div", { className: "bars" }, rows));
}

function requestCard([title, reasons, nodes]) {
  const items = reasons.map(([code, isHard, message, remedy]) => make("li", {},
    make("code", {}, texts[code]), isHard && make("span", { className: "bad" }, " (hard limit)"), `: ${texts[message]}.`,
    remedy !== null && make("b", {}, ` To lift it, ${texts[remedy]}.`)));
  return make("section", { className: "card request" }, make("h3", {}, texts[title]), make("ul", {}, items),
    nodes.map((group) => make("p", { className: "note" }, texts[group])));
}

const requestsAt = ([when, time, facts, requests]) => [
  make("p", {}, make("b", {}, time === null ? texts[when] : `At ${duration(time)} (${count(time)} ms), ${texts[when]}. `),
    " ", facts.map((fact) => texts[fact]).join(" ")),
  make("div", { className: "stack" }, requests.map(requestCard)),
];

function containerList({ containers, containerCount }) {
  const columns = layout.containerColumns, listed = containers.length;
  const caption = !containerCount ? "None." : listed < containerCount ? `${count(listed)} of its ${count(containerCount)} are listed.` : "";
  const head = make("tr", {}, columns.map(([title, kind]) => make("th", alignment(kind), title)));
  const body = make("tbody", {});
  containers.forEach((cells) => body.append(make("tr", {}, cellsOf(columns, cells))));
  return [caption && make("p", {}, caption),
    listed && make("div", { className: "scroll" }, make("table", { id: "containers" }, make("thead", {}, head), body))];
}

function attemptView(attempt) {
  const { cells, waits, explanations } = attempt;
  const facts = layout.columns.map(([title, kind], at) => at > 0 && cells[at] !== null &&
    make("div", {}, make("dt", {}, title), make("dd", {}, show(kind, cells[at]))));
  const charts = [timeChart("Before its first task", waits, ([, , waiting]) => waiting),
    timeChart("After it, with requests pending", waits, ([, , , pending]) => pending)];
  return make("div", {},
    layout.only === null && make("nav", {}, make("a", { href: "#jobs" }, "← All applications")),
    make("h1", { tabIndex: -1 }, texts[cells[0]]), make("dl", { className: "facts" }, facts),
    attempt.remarks.map((remark) => make("p", {}, texts[remark])),
    make("h2", {}, "Outstanding requests"),
    explanations.length ? explanations.flatMap(requestsAt) : make("p", {}, texts[attempt.unexplained]),
    waits.length && [make("h2", {}, "Where its waiting time went"), make("div", { className: "grid" }, charts)],
    make("h2", {}, "Containers"), containerList(attempt));
}

function route() {
  const wanted = location.hash ? Number(/^#job-(\d+)$/.exec(location.hash)?.[1]) : layout.only;
  const attempt = attempts.find(({ number }) => number === wanted), wasOpen = !byId("attempt").hidden;
  if (attempt && !wasOpen) view.scroll = scrollY;
  byId("overview").hidden = Boolean(attempt);
  byId("attempt").hidden = !attempt;
  if (attempt) {
    byId("attempt").replaceChildren(attemptView(attempt));
    byId("attempt").querySelector("h1").focus();
    scrollTo(0, 0);
  } else if (wasOpen) {
    const target = byId(location.hash.slice(1));
    if (target) target.scrollIntoView(); else scrollTo(0, view.scroll);
  }
}

byId("table").tHead.append(make("tr", {}, headers));
byId("filters").append(...layout.columns.flatMap(([title, kind], column) => kind === "choice" ? [chooser(title, column)] : []));
byId("search").oninput = filter;
byId("previous").onclick = () => turnTo(view.first - PAGE_LENGTH);
byId("next").onclick = () => turnTo(view.first + PAGE_LENGTH);
addEventListener("hashchange", route);
const waitColumn = layout.columns.findIndex(([title]) => title === "Wait");
if (waitColumn < 0) filter(); else sortBy(waitColumn);
route();
