import { lineSplitter, plainLine } from "./lines.ts";
import { GO_MARK, GO_PACKAGE, GO_RESULT } from "./readers/go.ts";
import { MAVEN_TEST, withoutTime } from "./readers/maven.ts";

const MOST_HELD = 1_000_000;

/** Takes out of the output what Go and Maven print only because we asked for the names of their tests. */
export function quieter(show: (text: string) => void) {
  /** What each running Go test has printed. It is shown if the test does not pass. */
  const held = new Map<string, string>();
  let size = 0;
  let test = "";
  let shown = "";

  function release(name: string, isShown: boolean) {
    const text = held.get(name) ?? "";
    held.delete(name);
    size -= text.length;
    if (isShown) shown += text;
  }
  function releaseAll() {
    for (const name of [...held.keys()]) release(name, true);
  }
  function print(text: string) {
    if (!test) shown += text;
    else {
      held.set(test, (held.get(test) ?? "") + text);
      size += text.length;
      if (size > MOST_HELD) releaseAll();
    }
  }

  const lines = lineSplitter((raw) => {
    const mark = raw.lastIndexOf(GO_MARK);
    const line = plainLine(raw.slice(mark + 1));
    if (GO_PACKAGE.test(line)) {
      releaseAll();
      test = "";
    }
    if (mark < 0) {
      const maven = MAVEN_TEST.exec(withoutTime(line));
      return maven && !/<<< (?!SKIPPED)/.test(line) ? undefined : print(raw);
    }
    if (mark) print(`${raw.slice(0, mark)}\n`);
    const [, word, name] = GO_RESULT.exec(line) ?? [];
    if (word === "FAIL") shown += `${line}\n`;
    if (name) release(name, word === "FAIL");
    test = /^=== (?:RUN|NAME|CONT) +(\S+)/.exec(line)?.[1] ?? "";
    if (!name && !line.startsWith("=== ") && line !== "PASS") shown += `${line}\n`;
  });

  function flush() {
    if (shown) show(shown);
    shown = "";
  }
  return {
    write(text: string) {
      lines.write(text);
      flush();
    },
    end() {
      lines.end();
      releaseAll();
      flush();
    },
  };
}
