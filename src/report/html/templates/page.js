// What every report does. Data enters the page only as text nodes.
"use strict";
const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

// A table that is wider than the screen says so.
function markWideTables() {
  for (const frame of document.querySelectorAll(".scroll")) frame.classList.toggle("wide", frame.scrollWidth > frame.clientWidth);
}
addEventListener("resize", markWideTables);
markWideTables();

// A chart over time gives the figures of the moment under the pointer, or of the one that the arrow keys choose.
for (const plot of document.querySelectorAll(".plot")) {
  const rows = plot.dataset.readout.split("\n").map((row) => row.split("\t"));
  const keys = plot.parentElement.querySelectorAll(".key");
  const cursor = make("div", { className: "cursor", hidden: true });
  const readout = make("div", { className: "readout", role: "status", hidden: true });
  let current = 0;
  const show = (index) => {
    current = Math.max(0, Math.min(rows.length - 1, index));
    const [time, ...values] = rows[current], part = Math.min(1, (current + 0.5) * plot.dataset.step);
    readout.replaceChildren(make("b", {}, time), ...values.map((value, at) =>
      make("div", { className: keys[at].className }, `${keys[at].textContent} ${value}`.trim())));
    cursor.hidden = readout.hidden = false;
    const x = part * plot.clientWidth;
    cursor.style.left = `${x}px`;
    readout.style.left = `${Math.max(-plot.offsetLeft, part > 0.5 ? x - 8 - readout.offsetWidth : x + 8)}px`;
  };
  const hide = () => cursor.hidden = readout.hidden = true;
  plot.append(cursor, readout);
  plot.onpointermove = plot.onpointerdown = ({ clientX }) =>
    show(Math.floor((clientX - plot.getBoundingClientRect().left) / plot.clientWidth / plot.dataset.step));
  plot.onpointerleave = ({ pointerType }) => pointerType === "mouse" && hide();
  plot.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) show(current + step);
  };
  plot.onblur = hide;
}
