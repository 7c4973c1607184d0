"use strict";
// The map: drawing its tiles, and moving between its folders.
{
  const FRAME_TITLE = 20; // pixels
  const [chart, labels, trail, inside] = ["treemap", "labels", "trail", "inside"].map((id) => document.getElementById(id));

  /** The groups from the root to the one that the address names, or as far as they exist. */
  function wayTo(path, from) {
    const found = [root];
    let rest = `${path}/`;
    for (let next; (next = found.at(-1).children.find((child) => child.children && rest.startsWith(`${child.name}/`))); ) {
      found.push(next);
      rest = rest.slice(next.name.length + 1);
    }
    const folder = found.at(-1);
    return from >= 1 && from < folder.children.length ? [...found, smallerOnes(folder, from)] : found;
  }

  function zoomTo(nodes) {
    const folders = nodes.slice(1).filter((node) => !node.folder);
    address.set({ map: folders.map((node) => node.name).join("/"), from: nodes.at(-1).from });
  }

  // Plotly reads tags and entities in labels.
  const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

  function describe({ node }) {
    const size = counted(node.lines, "line");
    const lines = node.unit
      ? [node.unit.label, `${percent(node.highest)} chance, rank ${grouped(node.unit.rank)}`, counted(node.unit.lines, "line")]
      : [node.name, `highest chance ${percent(node.highest)}`, `${size} in ${counted(node.count, data.level, data.plural)}`];
    // Plotly does not wrap a tooltip, and a path can be wider than a phone.
    return lines.flatMap((line) => line.match(/.{1,40}(?:[/ ]|$)|.{1,40}/gu)).map(plain).join("<br>");
  }

  function shader(end) {
    const stops = [0, 1, 2, 3, 4].map((step) => colour(`scale-${step}`).match(/[\d.]+/g).map(Number));
    return (chance) => {
      const at = Math.min(chance / end, 0.9999) * (stops.length - 1);
      const [low, high] = stops.slice(Math.floor(at));
      return low.map((value, channel) => Math.round(value + (high[channel] - value) * (at % 1)));
    };
  }

  function inkOn(fill) {
    const [red, green, blue] = fill.map((value) => (value / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000000" : "#ffffff";
  }

  let root;
  let way; // the groups from the root to the one in view
  let tiles;
  let choices;

  function drawMap() {
    root ??= buildTree();
    way = wayTo(address.get("map"), Number.parseInt(address.get("from")));
    const focus = way.at(-1);
    tiles = tilesOf(focus, chart.clientWidth * chart.clientHeight);
    const end = Math.max(Math.ceil(way[0].highest * 10) / 10, 0.1);
    const shade = shader(end);
    const [card, well, line] = ["card", "well", "line"].map(colour);
    document.getElementById("scale-end").textContent = `${Math.round(100 * end)}%`;
    for (const tile of tiles) tile.fill = tile.isFrame ? null : shade(tile.node.highest);
    const trace = {
      type: "treemap",
      ids: tiles.map((tile) => tile.id),
      parents: tiles.map((tile) => tile.parent?.id ?? ""),
      labels: tiles.map((tile) => ""),
      values: tiles.map((tile) => tile.size),
      branchvalues: "total",
      hovertext: tiles.map(describe),
      hoverinfo: "text",
      hoverlabel: { ...chartLayout().hoverlabel, align: "left" },
      textinfo: "none",
      marker: {
        colors: tiles.map((tile) => (tile.isFrame ? well : `rgb(${tile.fill})`)),
        line: { color: tiles.map((tile) => (tile.isFrame ? line : card)), width: 1 },
        pad: { t: FRAME_TITLE, l: 3, r: 3, b: 3 },
        cornerradius: 3,
      },
      tiling: { pad: 1 },
      pathbar: { visible: false },
    };
    const layout = { ...chartLayout(), margin: { l: 0, r: 0, t: 0, b: 0 } };
    // A new plot each time: tiles of one view must not be taken for those of another.
    Plotly.newPlot(chart, [trace], layout, { ...CHART, responsive: false });
    // At once, as a page that is being printed does not wait.
    drawLabels();
    chart.on("plotly_treemapclick", ({ points: [point] }) => {
      setTimeout(enter, 0, tiles[point.id]);
      return false;
    });
    drawControls();
  }

  /** Plotly hides a label that does not fit, or shrinks it past reading. So the names lie in a layer above it. */
  function drawLabels() {
    const origin = labels.getBoundingClientRect();
    const boxes = [...chart.querySelectorAll(".slice")].map((slice) => [tiles[slice.__data__.data.id], slice.getBoundingClientRect()]);
    const { font } = getComputedStyle(labels);
    const [shortenPlain, shortenBold] = [shortener(font), shortener(`600 ${font}`)];
    labels.replaceChildren(...boxes.flatMap(([tile, box]) => {
      const shorten = tile.isRiskiest ? shortenBold : shortenPlain;
      const { lines, upright } = shorten(tile.node, box.width, tile.isFrame ? FRAME_TITLE : box.height);
      if (!lines.length) return [];
      const label = element("span", upright ? "upright" : "", lines.join("\n"));
      label.classList.toggle("riskiest", tile.isRiskiest);
      label.dataset.name = tile.node.name;
      const place = { left: box.left - origin.left, top: box.top - origin.top, width: box.width, height: box.height };
      for (const [side, pixels] of Object.entries(place)) label.style[side] = `${pixels}px`;
      if (tile.fill) label.style.color = inkOn(tile.fill);
      return label;
    }));
  }

  function drawControls() {
    trail.replaceChildren(...way.map((node, depth) => {
      const button = element("button", "", ...breakable(node.name));
      if (depth === way.length - 1) button.ariaCurrent = "location";
      button.addEventListener("click", () => {
        zoomTo(way.slice(0, depth + 1));
        trail.lastChild.focus();
      });
      return button;
    }));
    choices = tiles.filter((tile) => tile.parent === tiles[0]).sort((a, b) => b.node.highest - a.node.highest);
    inside.replaceChildren(...choices.map(({ node }) =>
      new Option(`${node.name} (${node.unit ? "" : "highest "}${percent(node.highest)})`)));
  }

  function enter(tile) {
    if (tile.node.unit) return showEvidence(tile.node.unit);
    const steps = [];
    for (; tile.parent; tile = tile.parent) steps.unshift(tile.node);
    // The rest of an inner folder opens that whole folder, so that its riskiest files come along.
    if (steps.length > 1 && steps.at(-1).folder) steps.pop();
    // The outer frame leads back up.
    zoomTo(steps.length ? [...way, ...steps] : way.slice(0, Math.max(way.length - 1, 1)));
  }

  document.getElementById("enter").addEventListener("click", () => enter(choices[inside.selectedIndex]));
  document.getElementById("map").hidden = false;
  // After the page's first paint.
  setTimeout(() => {
    address.follow(["map", "from"], drawMap);
    document.addEventListener("themechange", drawMap);
    let width = chart.clientWidth;
    new ResizeObserver(() => {
      if (chart.clientWidth !== width) requestAnimationFrame(drawMap);
      width = chart.clientWidth;
    }).observe(chart);
  });
}
