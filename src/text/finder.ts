import { inSlices } from "./pace.ts";

/** Every offset at which a text occurs, overlapping ones too, in order. */
export type Finder = (sought: string) => Iterable<number>;

/** Up to here, reading the whole text for each search is quicker than an index of it. */
const FEW_SEARCHES = 200;
const GRAM = 6;
const BUCKETS = 1 << 20;

/** For many searches, chains the places of each six characters, and tries only those of a search's rarest six. */
export async function finderIn(text: string, searches: number): Promise<Finder> {
  function* scan(sought: string) {
    for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + 1)) yield at;
  }
  if (searches <= FEW_SEARCHES) return scan;

  const [first, counts, next] = [
    new Int32Array(BUCKETS).fill(-1),
    new Int32Array(BUCKETS),
    new Int32Array(text.length),
  ];
  await inSlices(text.length, (from, to) => {
    for (let at = text.length - 1 - from; at >= text.length - to; at--) {
      const bucket = bucketAt(text, at);
      next[at] = first[bucket] ?? -1;
      first[bucket] = at;
      counts[bucket] = (counts[bucket] ?? 0) + 1;
    }
  });
  return function* (sought) {
    if (sought.length < GRAM) return yield* scan(sought);
    const countAt = (offset: number) => counts[bucketAt(sought, offset)] ?? 0;
    let rarest = 0;
    for (let offset = 1; offset + GRAM <= sought.length; offset++)
      if (countAt(offset) < countAt(rarest)) rarest = offset;
    for (let at = first[bucketAt(sought, rarest)] ?? -1; at >= 0; at = next[at] ?? -1) {
      if (at >= rarest && text.startsWith(sought, at - rarest)) yield at - rarest;
    }
  };
}

function bucketAt(text: string, at: number): number {
  let hash = 0;
  for (let offset = at; offset < at + GRAM; offset++) hash = Math.imul(hash ^ text.charCodeAt(offset), 0x9e3779b1);
  return hash >>> 12;
}
