"use strict";
// The report's data, and one unit's evidence. Text reaches the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const units = data.rows.map((values) => {
  const unit = {};
  data.columns.forEach((column, index) => (unit[column] = values[index]));
  unit.label = unit.name ? `${unit.name} ${unit.path}` : unit.path;
  // A new unit counts as having come up from the last place.
  unit.climb = (unit.earlier_rank ?? data.rows.length) - unit.rank;
  return unit;
});

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child));
  return made;
}

const numberFormat = new Intl.NumberFormat("en");
const grouped = (number) => numberFormat.format(number);
const counted = (number, one, many = `${one}s`) => `${grouped(number)} ${number === 1 ? one : many}`;

/** As the terminal words it: never 0% or 100%, and halves go to the even number. */
function percent(probability) {
  const exact = 100 * probability;
  const rounded = exact % 1 === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact);
  return rounded < 1 ? "<1%" : rounded > 99 ? ">99%" : `${rounded}%`;
}

/** Text with a place to break the line after each slash, and between the words of a name too long for a phone. */
function breakable(text) {
  const names = text.split(/(?<=[/ ])/);
  const words = names.flatMap((name) => (name.length > data.long_name ? name.split(new RegExp(data.between_words)) : name));
  return words.flatMap((word) => [element("wbr"), word]).slice(1);
}

function pathOf(path) {
  const cut = path.lastIndexOf("/") + 1;
  return element("span", "path", ...breakable(path.slice(0, cut)), element("wbr"), element("b", "", ...breakable(path.slice(cut))));
}

function nameOf(unit) {
  if (!unit.name) return pathOf(unit.path);
  return element("span", "path", element("b", "", ...breakable(unit.name)), " ", ...breakable(`${unit.path}:${unit.line}`));
}

/** Addresses are made or checked when the page is written. Without one, the content stays plain. */
function link(href, ...content) {
  return href ? Object.assign(element("a", "", ...content), { href }) : element("span", "", ...content);
}

const fill = (pattern, fields) => pattern.replace(/\{(\w+)\}/g, (_, name) => fields[name]);
const pieces = (found) => found.map(([text, href]) => link(href, ...breakable(text)));
// Few paths need quoting, so the data spells out only those.
const inAddress = (path) => data.quoted[path]?.address ?? path;
const inShell = (path) => data.quoted[path]?.shell ?? path;

/** The address of a file, or of the lines of `place` if it has any. */
function addressOf(path, place) {
  if (!data.links) return null;
  return fill(data.links.file + (place?.line ? data.links.lines : ""), { ...place, path: inAddress(path) });
}

/** `purpose` ends the button's name, as in "Copy the command that shows the file". */
function command(text, purpose) {
  const button = element("button", "plain copy", "Copy");
  button.ariaLabel = button.title = `Copy the command that ${purpose}`;
  return element("div", "command", element("code", "", ...breakable(text)), button);
}

/** For a repository with no forge to link to. */
function showCommand(path, place) {
  if (data.links) return null;
  if (!place?.line) return command(`git show ${data.revision}:${inShell(path)}`, `shows ${path}`);
  const blame = `git blame -L ${place.line},${place.end_line} ${data.revision} -- ${inShell(path)}`;
  return command(blame, `shows ${place.name} in ${path}`);
}

function list(className, items) {
  return element("ul", className, ...items.map((parts) => element("li", "", ...[parts].flat())));
}

function standing(unit) {
  const now = `Rank ${grouped(unit.rank)}: ${percent(unit.probability)} chance of a fix within`;
  const then = unit.earlier_rank ? `rank ${grouped(unit.earlier_rank)}, ${percent(unit.earlier_probability)}` : "not ranked";
  return [
    `${now} ${counted(data.horizon_days, "day")}`,
    unit.name ? `Lines ${unit.line}–${unit.end_line}` : counted(unit.lines, "line"),
    data.since && `${data.since.tag ? "At" : "On"} ${data.since.name}: ${then}`,
    unit.state === "fixed" && "Its last change was a fix",
  ].filter(Boolean);
}

function riskiestFunction({ path, riskiest_function: riskiest }) {
  const name = element("code", "", ...breakable(riskiest.name));
  return [
    link(addressOf(path, riskiest), name, `, lines ${riskiest.line}–${riskiest.end_line}`),
    list("muted", riskiest.reasons.map(pieces)),
    showCommand(path, riskiest),
  ];
}

function fixesOf(unit) {
  const commits = unit.fixes.map((index) => data.commits[index]);
  if (!commits.length) return ["None so far"];
  const lines = commits.map(({ sha, date, subject }) => [
    link(data.links && fill(data.links.commit, { sha }), element("code", "sha", sha.slice(0, 10))),
    element("time", "", date),
    element("span", "", ...pieces(subject)),
  ]);
  const shas = commits.map(({ sha }) => sha.slice(0, 10)).join(" ");
  return [list("commits", lines), !data.links && command(`git show --first-parent ${shas}`, `shows the fixes of ${unit.label}`)];
}

function testsOf(unit) {
  if (!unit.tests) return `Tests are listed only for the first ${grouped(data.rows_with_tests)} files. For this one, run bugrank explain.`;
  if (!unit.tests.length) return "None is named after it, or usually changes with it.";
  return list("", unit.tests.map((index) => link(addressOf(data.tests[index]), pathOf(data.tests[index]))));
}

function evidenceOf(unit) {
  const part = (title, ...content) => element("div", "", element("h3", "", title), ...content);
  const shownFixes = unit.fix_count > unit.fixes.length ? `, the latest ${unit.fixes.length} of ${grouped(unit.fix_count)}` : "";
  const explain = `bugrank explain --rev ${data.revision} ${unit.path.startsWith("-") ? "-- " : ""}${inShell(unit.path)}`;
  const first = [
    part("Why", list("", unit.reasons)),
    unit.riskiest_function && part("Look first at", ...riskiestFunction(unit)),
    unit.no_function && part("Look first at", data.no_function[unit.no_function]),
    part("Tests to run", testsOf(unit)),
    part("Standing", list("", standing(unit))),
  ];
  const second = [
    unit.open_bugs.length && part("Open bugs", list("", unit.open_bugs.map((bug) => [link(bug.url, bug.key), ` ${bug.title}`]))),
    part(`Fixes${shownFixes}`, ...fixesOf(unit)),
    part("The code", showCommand(unit.path, unit) ?? link(addressOf(unit.path, unit), nameOf(unit))),
    part("All the evidence", command(explain, `explains ${unit.label}`)),
  ];
  return element("div", "evidence", element("div", "", ...first), element("div", "", ...second));
}

const dialog = document.getElementById("evidence");

/** The dialog is a step for Back, which on a phone is how one closes it. */
const showEvidence = (unit) => address.set({ evidence: unit.rank });

address.follow(["evidence"], () => {
  const unit = units[address.get("evidence") - 1];
  if (!unit) return dialog.close();
  document.getElementById("evidence-title").replaceChildren(nameOf(unit));
  document.getElementById("evidence-body").replaceChildren(evidenceOf(unit));
  dialog.showModal();
});

dialog.setAttribute("closedby", "any");
dialog.addEventListener("close", () => dialog.open || address.set({ evidence: "" }, { minor: true }));
dialog.querySelector("button").addEventListener("click", () => dialog.close());
for (const button of document.querySelectorAll("button[data-rank]")) {
  button.addEventListener("click", () => showEvidence(units[button.dataset.rank - 1]));
}
