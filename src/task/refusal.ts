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
