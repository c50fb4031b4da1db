// Shows the overview or one attempt, as the address says, and brings a reader back to where they left.
const overview = byId("overview"), overviewTitle = document.title;
const links = () => [...overview.querySelectorAll("a")];
let opened = null;

overview.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#job-']");
  if (link) history.replaceState({ top: scrollY, link: links().indexOf(link) }, "");
});

function comeBack(number) {
  if (history.state) {
    scrollTo(0, history.state.top);
    links()[history.state.link]?.focus({ preventScroll: true });
    return;
  }
  const row = byId("table").querySelector(`a[href="#job-${number}"]`);
  row?.scrollIntoView({ block: "center" });
  row?.focus();
}

function route() {
  if (drawn.search !== query()) drawTable();
  const wanted = location.hash ? /^#job-(\d+)$/.exec(location.hash)?.[1] : layout.only;
  const attempt = attempts.find(({ number }) => number === Number(wanted));
  overview.hidden = Boolean(wanted);
  byId("attempt").hidden = !wanted;
  document.title = wanted ? `${attempt ? nameOf(attempt) : "No such job"} · ${overviewTitle}` : overviewTitle;
  if (wanted) {
    byId("attempt").replaceChildren(attempt ? attemptView(attempt) : missingView(wanted));
    byId("attempt").querySelector("h1").focus();
    scrollTo(0, 0);
  } else if (opened) {
    // First the browser goes to the address's fragment, and takes the focus there.
    requestAnimationFrame(comeBack.bind(null, opened));
  }
  markWideTables();
  opened = wanted;
}

addEventListener("popstate", route);
route();
