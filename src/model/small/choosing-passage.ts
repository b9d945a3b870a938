import { firstChars } from "../../text/cutting.ts";
import { unitsOf } from "../../text/passages.ts";
import type { Sendable } from "../../text/sendable.ts";
import { rarity, termsOf } from "../../workspace/reading/relevance.ts";
import type { WriteForm } from "../prompts/types.ts";

const MOST_CHOICES = 4;

/**
 * How a small model is to change a long file: by rewriting the passage that the words are about. Where several are
 * about as likely, it chooses first. `chosen` is its choice, from 1. Undefined where no single passage will do.
 */
export function passageFor(text: Sendable, words: string, chosen?: number): WriteForm | undefined {
  const units = unitsOf(text).map((unit) => ({ unit, lower: unit.text.toLowerCase() }));
  if (!units.some(({ unit }) => unit.name)) return undefined;
  const weights = [...termsOf(words)].map(([term, weight]) => {
    const having = units.filter(({ lower }) => lower.includes(term)).length;
    return { term, weight: having && weight * rarity(having, units.length) ** 2 };
  });
  const scoreOf = (lower: string) =>
    weights.reduce((sum, { term, weight }) => sum + (lower.includes(term) ? weight : 0), 0);
  const best = Math.max(1, ...units.map(({ lower }) => scoreOf(lower)));
  const said = new Set(words.match(/[\w$]+/g));
  const called = new Set(words.match(/[\w$]+(?=[(`])/g));
  // A function that the words call by its name is what they are most likely about.
  const isHinted = (name: string) => said.has(name) || weights.some(({ term }) => name.toLowerCase().includes(term));
  const bonus = (name = "") => (called.has(name) ? 2 * best : isHinted(name) ? best / 2 : 0);
  const ranked = units
    .map(({ unit, lower }) => ({ unit, score: scoreOf(lower) + bonus(unit.name) }))
    .sort((one, other) => other.score - one.score)
    .filter(({ score }, _, [first]) => score > 0 && score >= (first?.score ?? 0) * 0.6)
    .slice(0, MOST_CHOICES)
    .map(({ unit }) => unit);

  if (ranked.length > 1 && chosen === undefined) {
    const passages = ranked.map(({ text }) => {
      const lines = text.split("\n").map((line) => firstChars(line.trim(), 100));
      const telling = lines
        .slice(1)
        .toSorted((one, other) => scoreOf(other.toLowerCase()) - scoreOf(one.toLowerCase()));
      return { label: [lines[0], ...telling.slice(0, 2)].join(" … ") };
    });
    return { form: "choice", passages };
  }
  const unit = ranked[(chosen ?? 1) - 1];
  return unit && { form: "passage", unit };
}
