export type Outcome = "passed" | "failed" | "skipped";
export type Counts = Record<Outcome, number>;

const MOST_NAMES = 300_000;
const LONGEST_NAME = 500;

/** What one run of one runner has said so far. */
export class Tally {
  readonly runner: string;
  tests: { name: string; outcome: Outcome }[] = [];
  /** The tests that were added, including those whose names there was no room for. */
  seen: Counts = { passed: 0, failed: 0, skipped: 0 };
  /** The runner's own counts, where they say more than the tests that were added. */
  summary?: Counts;
  notLoaded: string[] = [];
  /** A failure kept tests from running. */
  wasCutShort = false;
  hasEnded = false;
  /** Nothing but a line that any test could have printed speaks for this run. */
  isDoubtful = false;

  constructor(runner: string) {
    this.runner = runner;
  }

  add(outcome: Outcome, name: string): void {
    this.seen[outcome]++;
    if (this.tests.length < MOST_NAMES) this.tests.push({ name: detached(name), outcome });
  }

  addNotLoaded(name: string): void {
    if (this.notLoaded.length < 1000 && !this.notLoaded.includes(name)) this.notLoaded.push(detached(name));
  }

  get counts(): Counts {
    return this.summary ?? this.seen;
  }

  /** Takes the runner's counts. More names than that mean that a test printed some, so none of their kind is kept. */
  summarize(counts: Counts): void {
    this.summary = counts;
    this.tests = this.tests.filter(({ outcome }) => this.seen[outcome] <= counts[outcome]);
  }
}

/** A slice of a string keeps all of it in memory, and so each name would keep a whole chunk of output. */
export const detached = (text: string): string => JSON.parse(JSON.stringify(text.slice(0, LONGEST_NAME)));

export const totalOf = ({ passed, failed, skipped }: Counts) => passed + failed + skipped;

/** Adds up the numbers before some words, as in "1 failed, 3 passed". */
export function countOf(summary: string, words: string): number {
  const found = summary.matchAll(new RegExp(`(\\d+) (?:${words})\\b`, "g"));
  return [...found].reduce((sum, [, number]) => sum + Number(number), 0);
}

/** What a reader is given. */
export interface Page {
  /** The run that is being read. The first use starts one. */
  readonly run: Tally;
  readonly isOpen: boolean;
  /** Ends the run. What other readers found since it started was printed by its tests. */
  end(): Tally;
  /** Forgets the open run. */
  drop(): void;
  /** Whether the command, or a script that it echoed, matches. */
  wasAsked(pattern: RegExp): boolean;
}

/** Makes the function that takes each line, without colours. */
export type Reader = (page: Page) => (line: string) => void;
