// The view of one attempt.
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

const wayBack = () => make("nav", {}, make("a", { href: "#jobs" }, "← All applications"));

function attemptView(attempt) {
  const { cells, waits, explanations } = attempt;
  const facts = layout.columns.map(([title, kind], at) => at > 0 && cells[at] !== null &&
    make("div", {}, make("dt", {}, title), make("dd", {}, show(kind, cells[at]))));
  const charts = [timeChart("Before its first task", waits, ([, , waiting]) => waiting),
    timeChart("After it, with requests pending", waits, ([, , , pending]) => pending)];
  return make("div", {},
    layout.only === null && wayBack(),
    make("h1", { tabIndex: -1 }, nameOf(attempt)), texts[attempt.label] && make("p", {}, texts[attempt.label]),
    make("dl", { className: "facts" }, facts),
    attempt.remarks.map((remark) => make("p", {}, texts[remark])),
    make("h2", {}, "Outstanding requests"),
    explanations.length ? explanations.flatMap(requestsAt) : make("p", {}, texts[attempt.unexplained]),
    waits.length && [make("h2", {}, "Where its waiting time went"), make("div", { className: "grid" }, charts)],
    make("h2", {}, "Containers"), containerList(attempt));
}

const missingView = (number) => make("div", {}, wayBack(),
  make("h1", { tabIndex: -1 }, `This report has no job ${number}`),
  make("p", {}, `It holds ${count(attempts.length)}. The link may be from another run, and a large run's report leaves some out.`));
