// The data of the applications, and how a cell of it is shown.
const { layout, texts, attempts: encoded } = JSON.parse(byId("data").textContent);
const attempts = encoded.map(
  ([number, cells, remarks, waits, explanations, unexplained, containers, containerCount, label, keywords, isStuck]) =>
    ({ number, cells, remarks, waits, explanations, unexplained, containers, containerCount, label, keywords, isStuck }));

const count = (number) => number.toLocaleString("en-US");

function duration(millis) {
  const seconds = Math.floor(millis / 1000), minutes = Math.floor(seconds / 60);
  const padded = (number) => String(number % 60).padStart(2, "0");
  if (millis < 1000) return millis ? `${millis}ms` : "0s";
  if (seconds < 60) return `${seconds}.${Math.floor(millis / 100) % 10}s`;
  return minutes < 60 ? `${minutes}m ${padded(seconds)}s` : `${Math.floor(minutes / 60)}h ${padded(minutes)}m`;
}

const isText = (kind) => kind !== "time" && kind !== "count";
const nameOf = ({ cells }) => texts[cells[0]] || "(no name)";

function show(kind, cell) {
  if (cell === null) return "-";
  if (cell.atLeast !== undefined) return `≥ ${show(kind, cell.atLeast)}`;
  return isText(kind) ? texts[cell] : kind === "time" ? duration(cell) : count(cell);
}

const alignment = (kind) => ({ className: isText(kind) ? "text" : "" });
const cellsOf = (columns, cells) =>
  columns.map(([, kind], at) => make("td", alignment(kind), make("div", {}, show(kind, cells[at]))));
