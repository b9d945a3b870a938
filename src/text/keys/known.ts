import type { Span } from "./forms.ts";

/** A password that is too short or too common to be hidden everywhere, such as `test` in `DB_PASSWORD=test`. */
export interface WeakPassword {
  name: string;
  value: string;
}

/** A secret that is found by its value, whatever its form. A string has at least four characters. */
export type Known = string | WeakPassword;

type Finder = (text: string) => Span[];

const finders = new WeakMap<readonly Known[], Finder[]>();

/** Where the secrets stand in a text. The search is prepared once for each list, so never change a list. */
export function placesOf(known: readonly Known[], text: string): Span[] {
  if (!known.length) return [];
  const prepared = finders.get(known) ?? [
    anywhere(known.filter((each) => typeof each === "string")),
    besideNames(known.filter((each) => typeof each !== "string")),
  ];
  finders.set(known, prepared);
  return prepared.flatMap((find) => find(text));
}

const START = 4;
const SLOTS = 2 ** 20;

/** The last four characters decide the slot, since each step shifts five of its twenty bits out. */
const nextSlot = (slot: number, code: number) => ((slot << 5) ^ code) & (SLOTS - 1);
const slotOf = (value: string) => [0, 1, 2, 3].reduce((slot, at) => nextSlot(slot, value.charCodeAt(at)), 0);

/** Reads the text once, however many values there are, and even if they all start alike, as hashes do. */
function anywhere(values: string[]): Finder {
  const wanted = new Set(values);
  const lengths = new Map<number, Set<number>>();
  for (const value of values)
    lengths.set(slotOf(value), (lengths.get(slotOf(value)) ?? new Set<number>()).add(value.length));
  const isUsed = new Uint8Array(SLOTS);
  for (const slot of lengths.keys()) isUsed[slot] = 1;
  return (text) => {
    const places: Span[] = [];
    for (let at = 0, slot = 0; at < text.length; at++) {
      slot = nextSlot(slot, text.charCodeAt(at));
      const from = at + 1 - START;
      if (!isUsed[slot] || from < 0) continue;
      for (const length of lengths.get(slot) ?? [])
        if (from + length <= text.length && wanted.has(text.slice(from, from + length)))
          places.push([from, from + length]);
    }
    return places;
  };
}

/** What can stand between a name and its value: `=`, `": "`, `"] || "` and the like. */
const GAP = /^[^\w\r\n]{0,40}/;

function besideNames(passwords: WeakPassword[]): Finder {
  if (!passwords.length) return () => [];
  const byName = Map.groupBy(passwords, ({ name }) => name.toLowerCase());
  const escaped = [...byName.keys()].map((name) => name.replace(/[^\w]/g, "\\$&"));
  const names = new RegExp(`(?=(${escaped.join("|")})(?!\\w))`, "gi");
  return (text) =>
    [...text.matchAll(names)].flatMap(({ 1: name = "", index }) => {
      const end = index + name.length;
      const gap = GAP.exec(text.slice(end, end + 40))?.[0].length ?? 0;
      return (byName.get(name.toLowerCase()) ?? []).flatMap(({ value }): Span[] => {
        const at = text.slice(end + 1, end + gap + value.length).indexOf(value);
        const [from, to] = [end + 1 + at, end + 1 + at + value.length];
        const isWhole = at >= 0 && !/\w/.test(text.charAt(to));
        return isWhole && !text.startsWith("hidden-key:", from) ? [[from, to]] : [];
      });
    });
}
