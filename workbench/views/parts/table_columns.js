// Decides which of a table's columns fit in a row's first line. The others go under it, so that none is cut.

/**
 * @typedef {string | {text: string, tone?: string, colour?: string, title?: string}} Cell
 *
 * @typedef {object} Column
 * @property {string} name
 * @property {string} heading
 * @property {string} longest The longest text in a sample of its rows.
 * @property {number} priority The lowest gets its room first.
 * @property {boolean} isProblem
 * @property {boolean} isNumeric
 * @property {boolean} isFlag
 * @property {boolean} isDecorated Whether it has a pill or a swatch.
 * @property {boolean} isLabelled Whether it needs its heading when it stands under a row.
 */

const PADDING = 10;
/** The priority of the numbers that are neither the problem nor its key figure. */
const FIGURES = 2;
const GAP = 6;
const DECORATION = 15;
// The first column stays first. If it is wider than this share of the table, its text wraps.
const LEAD_SHARE = 0.6;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {Cell} cell */
export function getText(cell) {
  return typeof cell === "string" ? cell : cell.text;
}

/**
 * Text that follows a number needs a gap before it, since the two lean towards each other.
 * @param {Column[]} columns
 * @param {number} position
 */
export function isAfterNumber(columns, position) {
  return !columns[position].isNumeric && Boolean(columns[position - 1]?.isNumeric);
}

/**
 * Measures the width that a column needs for these cells, and the one at which its heading stays on one line.
 * @param {Column} column
 * @param {Cell[]} cells
 * @param {string} family
 */
export function measureColumn({ heading, longest, isDecorated }, cells, family) {
  /** @type {(texts: string[], font: string) => number} */
  const measure = (texts, font) => {
    ruler.font = `${font} ${family}`;
    // Figures are tabular, so each is as wide as a zero.
    const distinct = new Set(texts.map((text) => text.replace(/\d/g, "0")));
    return Math.max(...[...distinct].map((text) => ruler.measureText(text).width));
  };
  const isBold = cells.some((cell) => typeof cell !== "string" && cell.tone);
  const content =
    measure([longest, ...cells.map(getText)], isBold ? "600 11.5px" : "400 12px") + (isDecorated ? DECORATION : 0);
  const fit = (/** @type {string[]} */ lines) => Math.ceil(Math.max(content, measure(lines, "600 11.5px"))) + PADDING;
  return { least: fit(heading.split(" ")), easy: fit([heading]) };
}

/**
 * Gives the positions of the columns in the first line, their grid tracks, and the positions of the others.
 * @param {Column[]} columns
 * @param {{least: number, easy: number}[]} widths
 * @param {number} room
 */
export function fitColumns(columns, widths, room) {
  const positions = [...columns.keys()];
  const needs = widths.map(({ least }, at) =>
    at ? least + (isAfterNumber(columns, at) ? GAP : 0) : Math.min(least, Math.floor(room * LEAD_SHARE)),
  );
  const fitting = new Set(positions.slice(0, 1));
  let spare = room - (needs[0] ?? 0);
  for (const position of positions.slice(1).sort((a, b) => columns[a].priority - columns[b].priority)) {
    const { priority } = columns[position];
    // Figures such as before and after are read together, so they go under the row together.
    const isWith = (/** @type {number} */ at) =>
      at === position || (priority === FIGURES && columns[at].priority === FIGURES);
    const group = positions.filter((at) => isWith(at) && !fitting.has(at));
    const needed = group.reduce((sum, at) => sum + needs[at], 0);
    if (needed > spare) continue;
    for (const at of group) fitting.add(at);
    spare -= needed;
  }
  const inLine = positions.filter((position) => fitting.has(position));
  const wraps = needs[0] < widths[0]?.least;
  for (const at of wraps ? [] : inLine) {
    const more = widths[at].easy - widths[at].least;
    if (more > spare) continue;
    needs[at] += more;
    spare -= more;
  }
  const tracks = inLine.map((at) => `minmax(${needs[at]}px, ${wraps && at ? 0 : needs[at]}fr)`).join(" ");
  return { inLine, below: positions.filter((position) => !fitting.has(position)), tracks, wraps };
}
