"use strict";
// One button opens all the diffs of its section, or closes them.

for (const button of document.querySelectorAll("button.all-diffs")) {
  const section = button.closest("section");
  const diffs = [...section.querySelectorAll("details.code")];
  const areOpen = () => diffs.every((diff) => diff.open);
  const showLabel = () => (button.textContent = areOpen() ? "Close all diffs" : "Open all diffs");
  button.hidden = diffs.length < 2;
  button.addEventListener("click", () => {
    const open = !areOpen();
    for (const diff of diffs) diff.open = open;
  });
  section.addEventListener("toggle", showLabel, { capture: true });
  showLabel();
}
