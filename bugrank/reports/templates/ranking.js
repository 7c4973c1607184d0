"use strict";
// The ranking's table. It sorts and filters every unit, but draws a page at a time.
{
  const PAGE = 100;
  const TESTS_IN_ROW = 2;
  const SCOPES = {
    top: (unit) => unit.rank <= data.top,
    all: () => true,
    suspect: (unit) => unit.suspect,
    reported: (unit) => unit.state === "reported",
  };
  const [table, filter, scope, status, more] = ["rows", "filter", "scope", "status", "more"].map((id) =>
    document.getElementById(id),
  );
  const body = table.tBodies[0];
  let rowsInView = []; // for each, a function that opens or closes it as the address says
  let ordered = units;
  let chosen = [];
  let drawn = 0;

  function chance(probability) {
    const [bar, fill] = ["svg", "rect"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    const size = { width: `${100 * probability}%`, height: "100%", rx: 3 };
    for (const [name, value] of Object.entries(size)) fill.setAttribute(name, value);
    bar.classList.add("bar");
    bar.ariaHidden = "true";
    bar.append(fill);
    return element("span", "chance", element("b", "", percent(probability)), bar);
  }

  function movement(unit) {
    if (!unit.earlier_rank) return element("td", "num up", "new");
    if (!unit.climb) return element("td", "num muted", "–");
    const rose = unit.climb > 0;
    return element("td", rose ? "num up" : "num down", `${rose ? "▲" : "▼"} ${grouped(Math.abs(unit.climb))}`);
  }

  function briefTests({ tests }) {
    if (!tests?.length) return null;
    const named = tests.slice(0, TESTS_IN_ROW).flatMap((index, at) => {
      const path = data.tests[index];
      const name = link(addressOf(path), ...breakable(path.split("/").at(-1)));
      return [at > 0 && ", ", Object.assign(name, { title: path })];
    });
    const rest = tests.length - TESTS_IN_ROW;
    return element("span", "", "Tests: ", ...named, rest > 0 && ` and ${rest} more`);
  }

  function waysIn(unit) {
    const code = data.links && Object.assign(link(addressOf(unit.path, unit), "Code"), { ariaLabel: `Code of ${unit.label}` });
    return element("div", "ways", code && element("span", "", code), briefTests(unit));
  }

  function drawRow(unit) {
    const button = element("button", "", nameOf(unit));
    const tags = [unit.suspect && "just fixed", unit.state === "reported" && "open bug"].filter(Boolean);
    const why = element("div", "why", ...unit.reasons.slice(0, 2).map((reason) => element("span", "", reason)));
    const row = element(
      "tr",
      "unit",
      element("td", "num muted", grouped(unit.rank)),
      element("td", "wide", button, ...tags.map((tag) => element("span", "tag", tag)), why, waysIn(unit)),
      element("td", "", chance(unit.probability)),
      element("td", "num", grouped(unit.lines)),
      element("td", "num", grouped(unit.fix_count)),
      data.since && movement(unit),
    );
    const isOpen = () => address.getAll("open").includes(String(unit.rank));
    let detail;
    const follow = () => {
      button.setAttribute("aria-expanded", isOpen());
      if (!isOpen()) return detail?.remove();
      detail ??= element("tr", "detail", Object.assign(element("td", "", evidenceOf(unit)), { colSpan: row.cells.length }));
      if (!detail.isConnected) row.after(detail);
    };
    rowsInView.push(follow);
    row.addEventListener("click", (event) => {
      if (event.target.closest("a")) return;
      // Selecting a path with the mouse, to copy it, is no request to open its row.
      if (event.detail && row.contains(getSelection().anchorNode) && !getSelection().isCollapsed) return;
      address.mark("open", String(unit.rank), !isOpen());
    });
    body.append(row);
    follow();
  }

  function drawPage() {
    chosen.slice(drawn, drawn + PAGE).forEach(drawRow);
    drawn = Math.min(drawn + PAGE, chosen.length);
    const matches = matcher(filter.value);
    const everywhere = units.filter((unit) => matches(unit.label)).length;
    const all = counted(everywhere, ...(filter.value.trim() ? ["match", "matches"] : [data.level, data.plural]));
    status.textContent = everywhere ? `Showing ${grouped(drawn)} of ${all}.` : `Nothing matches “${filter.value.trim()}”.`;
    more.hidden = drawn === everywhere;
    more.textContent = drawn < chosen.length ? `Show ${Math.min(PAGE, chosen.length - drawn)} more` : `List all ${all}`;
  }

  // A filter searches every unit, unless the reader then narrows the list.
  const usualScope = () => (address.get("filter").trim() ? "all" : "top");
  const showScope = (name) => address.set({ show: name === usualScope() ? "" : name, listed: "" });

  function draw() {
    if (filter.value !== address.get("filter")) filter.value = address.get("filter");
    scope.value = address.get("show");
    scope.value ||= usualScope();
    const matches = matcher(filter.value);
    chosen = ordered.filter((unit) => SCOPES[scope.value](unit) && matches(unit.label));
    drawn = 0;
    rowsInView = [];
    body.replaceChildren();
    do drawPage();
    while (drawn < Math.min(Number(address.get("listed")), chosen.length));
  }

  const rowButtons = () => [...body.querySelectorAll("tr.unit button")];

  onSort(table, ({ dataset: { key } }, sign) => {
    ordered = [...units].sort((a, b) => sign * compare(a[key], b[key]));
    draw();
  });
  filter.addEventListener("input", () => address.set({ filter: filter.value, show: "", listed: "" }, { typing: true }));
  scope.addEventListener("change", () => showScope(scope.value));
  more.addEventListener("click", () => {
    const before = drawn;
    if (drawn < chosen.length) {
      drawPage();
      address.set({ listed: drawn }, { minor: true });
    } else showScope("all");
    rowButtons()[before]?.focus();
  });
  document.getElementById("all-suspects")?.addEventListener("click", () => {
    address.set({ filter: "", show: "suspect" });
    scope.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    let next;
    if (event.key === "/" && !event.target.matches("input, select")) next = filter;
    else if (step && (event.target === filter || event.target.matches("tr.unit button"))) {
      const stops = [filter, ...rowButtons()];
      next = stops[stops.indexOf(event.target) + step];
    }
    if (!next) return;
    event.preventDefault();
    next.focus();
  });

  document.getElementById("controls").hidden = false;
  address.follow(["filter", "show"], draw);
  address.follow(["open"], () => rowsInView.forEach((follow) => follow()));
}
