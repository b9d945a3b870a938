/** What the sidebar can offer in one click to get past a refusal. */
export type Remedy = "save" | "openFolder" | "takeOver" | "reason";

/** An intent that does not apply. Nothing has changed, and the message says why. */
export class Refusal extends Error {
  readonly remedy?: Remedy;

  constructor(message: string, remedy?: Remedy) {
    super(message);
    this.remedy = remedy;
  }
}

export function refuse(message: string, remedy?: Remedy): never {
  throw new Refusal(message, remedy);
}

export function requireSize(text: string, bytes: number, what: string): void {
  if (text.length <= bytes && new TextEncoder().encode(text).length <= bytes) return;
  const limit = bytes < 2 ** 20 ? `${bytes / 1024} KB` : `${bytes / 2 ** 20} MB`;
  refuse(`${what} can be at most ${limit}, and this one is larger.`);
}
