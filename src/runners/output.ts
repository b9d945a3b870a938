import { lineSplitter, plainLine } from "./lines.ts";
import { readCargo } from "./readers/cargo.ts";
import { readGo } from "./readers/go.ts";
import { readJest } from "./readers/jest.ts";
import { readMaven } from "./readers/maven.ts";
import { readMocha } from "./readers/mocha.ts";
import { readNode } from "./readers/node.ts";
import { readPytest } from "./readers/pytest.ts";
import { readUnittest } from "./readers/unittest.ts";
import { readVitest } from "./readers/vitest.ts";
import { mayStopEarly } from "./stopping.ts";
import { detached, type Reader, Tally } from "./tally.ts";
import type { TestRun } from "./test-run.ts";
import { testRunOf } from "./totals.ts";

const READERS: Record<string, Reader> = {
  "node --test": readNode,
  Vitest: readVitest,
  Jest: readJest,
  Mocha: readMocha,
  pytest: readPytest,
  unittest: readUnittest,
  "go test": readGo,
  "cargo test": readCargo,
  Maven: readMaven,
};

/** npm, pnpm and Yarn echo a script after a mark, and make echoes it bare. */
const ECHO = /^(?:[>$] (?!\S+@\S* )|(?=(?:cargo|go|mvn|\.\/mvnw|pytest|python3?|npx|node|\S*mocha) ))(.+)$/;
/** pnpm and Turborepo start each line with the package that printed it. */
const PACKAGE = /^(\S+)[ :]test(?::[\w-]+)?:(?: |$)/;
const GAVE_UP = /^(?:g?make(?:\[\d+\])?: \*\*\* |\W*ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL| *ERROR +run failed)/;
const MOST = 200;

/** Reads the tests from a command's output as it comes. `files` has the text of settings, such as the Makefile. */
export function outputReader(command: string, files: Record<string, string> = {}) {
  const scripts = [command];
  const gaveUp: string[] = [];
  const wasAsked = (pattern: RegExp) => scripts.some((script) => pattern.test(script));
  const books = new Map([["", bookOf(wasAsked)]]);

  const lines = lineSplitter((raw, isWhole) => {
    if (!isWhole) return;
    const line = plainLine(raw);
    const script = scripts.length < MOST && ECHO.exec(line)?.[1];
    if (script) scripts.push(detached(script));
    if (gaveUp.length < MOST && GAVE_UP.test(line)) gaveUp.push(detached(line));
    const [prefix = "", name = ""] = PACKAGE.exec(line) ?? [];
    if (!books.has(name) && books.size < MOST) books.set(detached(name), bookOf(wasAsked));
    books.get(name)?.read(line.slice(prefix.length));
  });

  return {
    write: lines.write,
    /** A runner's own reports replace what was read of it, unless they cover fewer of its runs. */
    end(reports: Tally[] = []): TestRun | undefined {
      lines.end();
      const found = [...books].flatMap(([name, book]) => book.end(name));
      const isSure = (run: Tally) => !run.isDoubtful || (run.hasEnded && wasAsked(new RegExp(run.runner, "i")));
      const sure = found.filter(isSure);
      const read = sure.length || reports.length ? sure : found.filter((run) => run.hasEnded);
      const runsOf = (runs: Tally[], runner: string) => runs.filter((run) => run.runner === runner);
      // A report from a runner that the output does not show was started by a test, unless some output was diverted.
      const isNested = (runner: string) => sure.length > 0 && !runsOf(read, runner).length && !wasAsked(/[|>](?!&)/);
      const isReported = ({ runner }: Tally) =>
        !isNested(runner) && runsOf(reports, runner).length >= runsOf(read, runner).length;
      const all = [...read.filter((run) => !isReported(run)), ...reports.filter(isReported)];
      const run = testRunOf(all);
      const isCut = read.some((each) => each.wasCutShort) || mayStopEarly({ scripts, files, gaveUp, runs: all });
      return run && (run.failed && isCut ? { ...run, isComplete: false } : run);
    },
  };
}

/** Every reader sees every line. When a run ends, what the others found inside it is forgotten. */
function bookOf(wasAsked: (pattern: RegExp) => boolean) {
  const runs: Tally[] = [];
  const readers = Object.entries(READERS).map(([runner, reader]) => ({ runner, reader, read: start(runner, reader) }));

  function start(runner: string, reader: Reader) {
    let open: Tally | undefined;
    const current = () => {
      if (!open) {
        open = new Tally(runner);
        runs.push(open);
      }
      return open;
    };
    return reader({
      get run() {
        return current();
      },
      get isOpen() {
        return open !== undefined;
      },
      drop() {
        if (open) runs.splice(runs.lastIndexOf(open), 1);
        open = undefined;
      },
      end() {
        const run = current();
        run.hasEnded = true;
        open = undefined;
        const inside = runs.splice(runs.lastIndexOf(run) + 1);
        // Any list can seem to start a run, such as Mocha's. A failure is never given up on such a guess.
        if (run.isDoubtful && wasAsked(/[;&|]/))
          runs.push(...inside.filter((other) => other.hasEnded && !other.isDoubtful && other.counts.failed));
        for (const each of readers)
          if (inside.some((other) => other.runner === each.runner)) each.read = start(each.runner, each.reader);
        return run;
      },
      wasAsked,
    });
  }

  return {
    read(line: string) {
      for (const { read } of readers) read(line);
    },
    end(packageName: string): Tally[] {
      this.read("");
      if (packageName) for (const test of runs.flatMap((run) => run.tests)) test.name = `${packageName} > ${test.name}`;
      return runs;
    },
  };
}
