import { diffArrays } from "diff";
import { firstWhere, type Lines } from "./lines.ts";
import { inSlices, pace } from "./pace.ts";

/** The lines from `oldFrom` up to `oldTo` became those from `newFrom` up to `newTo`. */
export interface Change {
  oldFrom: number;
  oldTo: number;
  newFrom: number;
  newTo: number;
}

/** The exact diff is quadratic and cannot pause, so it only ever sees this many lines a side. */
const WINDOW = 200;
/** Past this many steps of it, a stretch that still differs counts as replaced whole. */
const EFFORT = 40_000_000;

/**
 * What differs between two texts, in order. Lines outside the changes are always equal; in a huge rewrite a change may
 * take in equal lines too. Lines that occur once on each side split the work, as in patience diff.
 */
export async function align(before: Lines, after: Lines, endings: "compared" | "ignored"): Promise<Change[]> {
  const ids = await numbered(before, after, endings);
  const a = ids.subarray(0, before.count);
  const b = ids.subarray(before.count);
  const changes: Change[] = [];
  let effort = 0;
  let i = 0;
  let j = 0;

  function replace(removed: number, added: number): void {
    const last = changes.at(-1);
    if (last?.oldTo === i && last.newTo === j) Object.assign(last, { oldTo: i + removed, newTo: j + added });
    else if (removed || added) changes.push({ oldFrom: i, oldTo: i + removed, newFrom: j, newTo: j + added });
    i += removed;
    j += added;
  }

  function diffWindow(oldEnd: number, newEnd: number): void {
    const left = Array.from(a.subarray(i, Math.min(oldEnd, i + WINDOW)));
    const right = Array.from(b.subarray(j, Math.min(newEnd, j + WINDOW)));
    const whole = i + left.length === oldEnd && j + right.length === newEnd;
    // Near a window's far edge the diff is an artefact of the cut.
    const trusted = whole ? Number.POSITIVE_INFINITY : i + j + WINDOW;
    let distance = 0;
    for (const { added, removed, count } of diffArrays(left, right)) {
      if (added || removed) {
        distance += count;
        if (i + j < trusted) replace(removed ? count : 0, added ? count : 0);
        else if (added && changes.at(-1)?.oldTo === i && count === right.length) replace(0, count);
      } else if (i + j < trusted) {
        i += count;
        j += count;
      }
    }
    effort += distance ** 2 + 10 * (left.length + right.length);
  }

  async function advanceTo(oldTo: number, newTo: number): Promise<void> {
    let oldEnd = oldTo;
    let newEnd = newTo;
    for (; oldEnd > i && newEnd > j && a[oldEnd - 1] === b[newEnd - 1]; newEnd--) {
      if (--oldEnd % 65536 === 0) await pace();
    }
    while (i < oldEnd || j < newEnd) {
      for (; i < oldEnd && j < newEnd && a[i] === b[j]; j++) if (++i % 65536 === 0) await pace();
      const trivial = i === oldEnd || j === newEnd || (oldEnd - i === 1 && newEnd - j === 1);
      if (trivial || effort > EFFORT) replace(oldEnd - i, newEnd - j);
      else diffWindow(oldEnd, newEnd);
      await pace();
    }
    i = oldTo;
    j = newTo;
  }

  if (Math.max(a.length, b.length) > WINDOW) {
    for (const line of await anchorsOf(a, b)) {
      const oldLine = b[line] ?? 0;
      if (oldLine > i || line > j) await advanceTo(oldLine, line);
      i++;
      if (++j % 4096 === 0) await pace();
    }
  }
  await advanceTo(a.length, b.length);
  return changes;
}

/**
 * Numbers the lines of both texts in a row, each by the first line equal to it. A Map would stall as it grows.
 * The lines that both start or end with, which in a large file are nearly all, are only paired with each other.
 */
async function numbered(before: Lines, after: Lines, endings: "compared" | "ignored"): Promise<Int32Array> {
  const ids = new Int32Array(before.count + after.count).fill(-1);
  const textOf = (index: number) => {
    const lines = index < before.count ? before : after;
    const line = index < before.count ? index : index - before.count;
    return endings === "ignored" ? lines.content(line) : lines.text.slice(lines.start(line), lines.start(line + 1));
  };
  const pair = (old: number, index: number) => {
    if (textOf(old) !== textOf(index)) return false;
    ids[old] = old;
    ids[index] = old;
    return true;
  };
  const shorter = Math.min(before.count, after.count);
  let paired = 0;
  while (paired < shorter && pair(before.count - 1 - paired, ids.length - 1 - paired)) {
    if (++paired % 1024 === 0) await pace();
  }
  for (let line = 0; paired < shorter && pair(line, before.count + line); line++) {
    if (++paired % 1024 === 0) await pace();
  }

  const slots = new Int32Array(2 ** Math.ceil(Math.log2((ids.length - 2 * paired) * 2 + 1)));
  let work = 0;
  for (let index = ids.indexOf(-1); index >= 0; index = ids.indexOf(-1, index + 1)) {
    const text = textOf(index);
    let hash = text.length;
    for (let at = Math.min(text.length, 1 << 16); at-- > 0; ) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    let slot = (hash ^ (hash >>> 15)) & (slots.length - 1);
    while (slots[slot] && textOf((slots[slot] ?? 0) - 1) !== text) slot = (slot + 1) & (slots.length - 1);
    slots[slot] ||= index + 1;
    ids[index] = (slots[slot] ?? 0) - 1;
    work += text.length + 64;
    if (work > 1 << 16) {
      work = 0;
      await pace();
    }
  }
  return ids;
}

/** The longest series of new lines that occur once on each side and keep their order. Their ids are their old lines. */
async function anchorsOf(a: Int32Array, b: Int32Array): Promise<Int32Array> {
  const repeated = new Uint8Array(a.length);
  const seen = new Uint8Array(a.length);
  await inSlices(a.length, (from, to) => {
    for (let line = from; line < to; line++) if (a[line] !== line) repeated[a[line] ?? 0] = 1;
  });
  await inSlices(b.length, (from, to) => {
    for (const id of b.subarray(from, to)) {
      if (seen[id]) repeated[id] = 1;
      if (id < a.length) seen[id] = 1;
    }
  });

  const series = new Int32Array(b.length);
  const previous = new Int32Array(b.length);
  let length = 0;
  await inSlices(b.length, (from, to) => {
    for (let line = from; line < to; line++) {
      const id = b[line] ?? 0;
      if (id >= a.length || repeated[id]) continue;
      const place = firstWhere(length, (index) => (b[series[index] ?? 0] ?? 0) > id);
      previous[line] = series[place - 1] ?? 0;
      series[place] = line;
      length = Math.max(length, place + 1);
    }
  });
  for (let place = length - 1; place > 0; place--) series[place - 1] = previous[series[place] ?? 0] ?? 0;
  return series.subarray(0, length);
}
