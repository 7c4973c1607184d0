"use strict";
// What every page has: its state in the address, the theme switch, Copy buttons, and plain tables' sort and filter.

/** What the reader has chosen. It stands after the "#", so Back, reload and a shared link keep it. */
const address = {
  chosen: new URLSearchParams(location.hash.slice(1)),
  followers: [],
  typedKey: null,

  get(key) {
    return this.chosen.get(key) ?? "";
  },

  /** A value that is a list, such as the rows that are open. */
  getAll(key) {
    return this.get(key).split(".").filter(Boolean);
  },

  /**
   * An empty value removes its key. Each change is a step for Back, unless it is `minor`.
   * Keystrokes in one field make one step, not one each.
   */
  set(changes, { typing = false, minor = false } = {}) {
    const entries = Object.entries({ ...Object.fromEntries(this.chosen), ...changes });
    this.chosen = new URLSearchParams(entries.filter(([, value]) => value));
    const typedKey = typing ? Object.keys(changes)[0] : null;
    const method = minor || (typedKey && typedKey === this.typedKey) ? "replaceState" : "pushState";
    this.typedKey = typedKey;
    try {
      history[method](null, "", `#${this.chosen}`);
    } catch {
      // A sandboxed viewer has no history to write to; the page still works.
    }
    for (const follower of this.followers) follower();
  },

  /** Adds a name to a list, or takes it out. */
  mark(key, name, isMarked) {
    const others = this.getAll(key).filter((other) => other !== name);
    this.set({ [key]: [...others, ...(isMarked ? [name] : [])].join(".") }, { minor: true });
  },

  /** Calls show() now, and whenever one of the keys changes. */
  follow(keys, show) {
    let shown;
    const follower = () => {
      const values = JSON.stringify(keys.map((key) => this.get(key)));
      if (values === shown) return;
      shown = values;
      show();
    };
    this.followers.push(follower);
    follower();
  },
};

addEventListener("popstate", () => {
  address.chosen = new URLSearchParams(location.hash.slice(1));
  address.typedKey = null;
  for (const follower of address.followers) follower();
});

function jumpTo(target) {
  if (target.matches("details")) target.open = true;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

// A jump within the page is a step for Back, and must not replace what the address holds.
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    address.set({ at: link.hash.slice(1) });
    jumpTo(document.getElementById(link.hash.slice(1)));
  });
}

// After a reload or Back, the browser returns to the reader's own position. A shared link has none.
addEventListener("load", () => {
  const target = document.getElementById(address.get("at"));
  if (target && performance.getEntriesByType("navigation")[0]?.type === "navigate") jumpTo(target);
});

// The address lists the folds that the reader has opened or closed.
const folds = new Map([...document.querySelectorAll("details[id]")].map((fold) => [fold, fold.open]));
address.follow(["toggled"], () => {
  const toggled = new Set(address.getAll("toggled"));
  for (const [fold, startsOpen] of folds) fold.open = startsOpen !== toggled.has(fold.id);
});
// Several folds may change before the first one's event comes, so each event lists them all.
function listToggledFolds() {
  const toggled = [...folds].filter(([fold, startsOpen]) => fold.open !== startsOpen).map(([fold]) => fold.id);
  if (toggled.join(".") !== address.get("toggled")) address.set({ toggled: toggled.join(".") }, { minor: true });
}
for (const fold of folds.keys()) fold.addEventListener("toggle", listToggledFolds);

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const printMedia = matchMedia("print");
const themeButton = document.getElementById("theme");

/** Paper is white, so a printed page is light, and its charts are drawn again to match. */
function isDark() {
  if (printMedia.matches) return false;
  const chosen = address.get("theme");
  return ["light", "dark"].includes(chosen) ? chosen === "dark" : darkScheme.matches;
}

function showTheme() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  themeButton.textContent = isDark() ? "Light" : "Dark";
  document.dispatchEvent(new Event("themechange"));
}

themeButton.hidden = false;
themeButton.addEventListener("click", () => address.set({ theme: isDark() ? "light" : "dark" }));
for (const media of [darkScheme, printMedia]) media.addEventListener("change", showTheme);
address.follow(["theme"], showTheme);

/** Copies an element's text. Where the browser refuses, the text is left selected. */
async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    return true;
  } catch {
    // A page served over plain http has no navigator.clipboard.
    getSelection().selectAllChildren(code);
    return document.execCommand("copy");
  }
}

for (const button of document.querySelectorAll("button.copy")) button.hidden = false;
document.addEventListener("click", async ({ target }) => {
  if (!target.matches("button.copy")) return;
  const announcement = document.getElementById("announcement");
  target.textContent = announcement.textContent = (await copy(target.previousElementSibling)) ? "Copied" : "Selected";
  setTimeout(() => ([target.textContent, announcement.textContent] = ["Copy", ""]), 2000);
});

const collator = new Intl.Collator("en", { numeric: true });

function compare(a, b) {
  return typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
}

/**
 * Calls sort(header, 1 or -1) now, and whenever the reader chooses another column. A header with data-descending starts
 * from the largest. The address holds the column's number, which is negative for a descending order.
 */
function onSort(table, sort) {
  const key = `${table.id}-sort`;
  const headers = [...table.tHead.rows[0].cells];
  const usual = headers.find((header) => header.ariaSort);
  const choiceOf = (header, descending) => (header.cellIndex + 1) * (descending ? -1 : 1);
  const usualChoice = choiceOf(usual, usual.ariaSort === "descending");
  for (const header of headers) {
    header.querySelector("button")?.addEventListener("click", () => {
      const choice = choiceOf(header, header.ariaSort ? header.ariaSort === "ascending" : "descending" in header.dataset);
      address.set({ [key]: choice === usualChoice ? "" : choice });
    });
  }
  address.follow([key], () => {
    const stated = Number(address.get(key));
    const choice = headers[Math.abs(stated) - 1]?.querySelector("button") ? stated : usualChoice;
    const header = headers[Math.abs(choice) - 1];
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", choice < 0 ? "descending" : "ascending");
    sort(header, Math.sign(choice));
  });
}

/** A test for text that holds every word of the query, in any case. */
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

for (const table of document.querySelectorAll("table.sortable")) {
  const rows = [...table.tBodies[0].rows];
  onSort(table, (header, sign) => {
    const keyed = rows.map((row) => {
      const cell = row.cells[header.cellIndex];
      return [cell?.dataset.value ? Number(cell.dataset.value) : (cell?.textContent.trim() ?? ""), row];
    });
    for (const [, row] of keyed.sort((a, b) => sign * compare(a[0], b[0]))) table.tBodies[0].append(row);
  });
}

// The field names its table, and the line that reports on it has that name with "-status".
for (const input of document.querySelectorAll("input[data-filter]")) {
  const name = input.dataset.filter;
  const rows = [...document.getElementById(name).tBodies[0].rows];
  input.hidden = false;
  input.addEventListener("input", () => address.set({ [name]: input.value }, { typing: true }));
  address.follow([name], () => {
    const query = address.get(name);
    const matches = matcher(query);
    if (input.value !== query) input.value = query;
    for (const row of rows) row.hidden = !matches(row.dataset.name);
    const shown = rows.filter((row) => !row.hidden).length;
    const report = shown ? `${shown} of ${rows.length} match.` : `Nothing matches “${query.trim()}”.`;
    document.getElementById(`${name}-status`).textContent = query.trim() ? report : "";
  });
}
