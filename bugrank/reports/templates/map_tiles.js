"use strict";
// Which tiles the map draws. The browser slows with every tile, so a view has the riskiest and the largest, and groups
// the rest. A group takes the highest chance in it: a mean would hide the few risky files of a large repository.

const MOST_TILES = 400;
// The square pixels that a short label needs, a whole name, and a folder to show its contents.
const LABEL_AREA = 1700;
const NAME_AREA = 5200;
const FRAME_AREA = 14000;
// Enlarged tiles may take this much of a view, which is about ten of them on a desktop and three on a phone.
const ENLARGED_SHARE = 0.1;

/** A node is a unit, or a group with children; both have lines, a count, and a highest chance. */
function group(name, children) {
  const total = (value) => children.reduce((sum, child) => sum + value(child), 0);
  return {
    name,
    children: children.sort((a, b) => b.lines - a.lines),
    lines: total((child) => child.lines),
    count: total((child) => child.count),
    highest: children.reduce((most, child) => Math.max(most, child.highest), 0),
  };
}

function buildTree() {
  const newFolder = () => ({ folders: new Map(), leaves: [] });
  const top = newFolder();
  for (const unit of units) {
    const parts = unit.path.split("/");
    const name = unit.name ?? parts.pop();
    let folder = top;
    for (const part of parts) {
      if (!folder.folders.has(part)) folder.folders.set(part, newFolder());
      folder = folder.folders.get(part);
    }
    folder.leaves.push({ name, unit, lines: Math.max(unit.lines, 1), count: 1, highest: unit.probability });
  }
  const finish = (name, { folders, leaves }) => {
    const children = [...[...folders].map(([part, folder]) => finish(part, folder)), ...leaves];
    if (children.length > 1 || children[0].unit) return group(name, children);
    return { ...children[0], name: name ? `${name}/${children[0].name}` : children[0].name };
  };
  const root = finish("", top);
  return { ...root, name: root.name || data.repository };
}

const leavesOf = (node) => (node.unit ? [node] : node.children.flatMap(leavesOf));

/** The largest nodes that have room for a name, inside groups that have room for a frame. */
function largestIn(focus, linesIn) {
  const named = (node) => node.children.filter((child) => child.lines >= linesIn(LABEL_AREA));
  const within = (node) =>
    node.children && node.lines >= linesIn(FRAME_AREA) ? named(node).flatMap((child) => [child, ...within(child)]) : [];
  // Among very many small files, few or none have that room. Zooming in must still get on.
  const isCrowded = named(focus).reduce((sum, child) => sum + child.lines, 0) < focus.lines / 2;
  const found = isCrowded ? [...focus.children] : within(focus);
  return new Set(found.sort((a, b) => b.lines - a.lines).slice(0, MOST_TILES));
}

/** The riskiest units of a view, and every group that holds one of them. */
function riskiestIn(focus, area) {
  const byRisk = leavesOf(focus).sort((a, b) => b.highest - a.highest || a.unit.rank - b.unit.rank);
  const found = new Set(byRisk.slice(0, Math.floor((ENLARGED_SHARE * area) / NAME_AREA)));
  const addGroups = (node) => {
    node.children?.forEach(addGroups);
    if (node.children?.some((child) => found.has(child))) found.add(node);
  };
  addGroups(focus);
  return found;
}

/** What a folder holds from its child number `from` on. Its children stand in order of size. */
function smallerOnes(folder, from) {
  return { ...group(`the smaller ${data.plural}`, folder.children.slice(from)), folder, from };
}

/**
 * The tiles of one view of `area` square pixels, each after its parent. A tile has its node, and its size in lines.
 * The node of a tile that stands for the rest of a folder has that `folder`, and `from` as `smallerOnes` takes it.
 */
function tilesOf(focus, area) {
  const linesIn = (pixels) => focus.lines * Math.min(pixels / area, 1);
  const [largest, riskiest] = [largestIn(focus, linesIn), riskiestIn(focus, area)];
  const tiles = [];

  function add(node, parent) {
    const isRiskiest = Boolean(node.unit) && riskiest.has(node);
    const size = isRiskiest ? Math.max(node.lines, Math.ceil(linesIn(NAME_AREA))) : node.lines;
    const tile = { id: String(tiles.length), node, parent, isRiskiest, size };
    tiles.push(tile);
    const isDrawn = (child) => largest.has(child) || riskiest.has(child);
    const isRest = node.folder && parent;
    tile.isFrame = !isRest && Boolean(node.children?.some(isDrawn));
    if (tile.isFrame) {
      const inside = [...node.children.filter(isDrawn), ...restOf(node, node.children.filter((child) => !isDrawn(child)))];
      tile.size = inside.reduce((sum, child) => sum + add(child, tile).size, 0);
    }
    return tile;
  }

  function restOf(node, others) {
    if (others.length < 2) return others;
    const from = (node.from ?? 0) + node.children.indexOf(others[0]);
    const rest = group("", others);
    return [{ ...rest, name: `${grouped(rest.count)} other ${data.plural}`, folder: node.folder ?? node, from }];
  }

  add(focus);
  return tiles;
}
