import { mkdir, open, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hidesTestResult } from "../../../runners/exit-code.ts";
import { outputReader } from "../../../runners/output.ts";
import { quieter } from "../../../runners/quieting.ts";
import { reportReader } from "../../../runners/report.ts";
import { SETTINGS_FILES } from "../../../runners/stopping.ts";
import { type TestRun, unreadRun } from "../../../runners/test-run.ts";
import { askForNames } from "./variables.ts";

/** Gets all of a command's output, and passes on to `show` what is to be seen of it. */
export type OutputFilter = (show: (text: string) => void) => { write(text: string): void; end(): void };

interface Reading {
  command: string;
  root: string;
  env: NodeJS.ProcessEnv;
  /** An empty folder outside the project, which the caller removes. */
  folder: string;
  /** The path by which the command reaches that folder, if it is another. */
  seenAs?: string;
  /** Files that the command sees in place of the project's. */
  drafts?: ReadonlyMap<string, { bytes: Uint8Array } | null>;
}

const MOST_REPORT_BYTES = 200_000_000;

/** Has `run` run a command, and adds its tests to the result. Their names are not yet fit to be sent. */
export async function readingTests<Result extends { exitCode: number | null }>(
  { command, root, env, folder, seenAs = folder, drafts }: Reading,
  run: (variables: Record<string, string>, filter: OutputFilter) => Promise<Result>,
): Promise<Result & { tests?: TestRun }> {
  const files: Record<string, string> = {};
  for (const name of SETTINGS_FILES) {
    const bytes = drafts?.has(name) ? drafts.get(name)?.bytes : await smallFile(join(root, name));
    if (bytes) files[name] = new TextDecoder().decode(bytes);
  }
  const { variables, hooks, addsLines } = await askForNames({ command, root, files, env, folder: seenAs });
  for (const [name, text] of Object.entries(hooks)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  // It is opened first, because the command could put a link in its place.
  const report = await open(join(folder, "report"), "a+");
  try {
    const output = outputReader(command, files);
    const ran = await run(variables, (show) => {
      const shown = addsLines ? quieter(show) : { write: show, end() {} };
      return {
        write(text) {
          output.write(text);
          shown.write(text);
        },
        end: shown.end,
      };
    });
    const reports = reportReader();
    const stream = report.createReadStream({ start: 0, end: MOST_REPORT_BYTES, encoding: "utf8", autoClose: false });
    for await (const text of stream) reports.write(text);
    const tests = output.end(reports.runs);
    const isKnown = tests && (tests.isComplete || tests.failed > 0 || tests.notLoaded.length > 0);
    if (!isKnown && ran.exitCode === 0 && hidesTestResult(command)) return { ...ran, tests: unreadRun() };
    if (!tests) return ran;
    return { ...ran, tests: ran.exitCode === null ? { ...tests, isComplete: false } : tests };
  } finally {
    await report.close();
  }
}

async function smallFile(path: string): Promise<Uint8Array | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() && stats.size < 1_000_000 ? readFile(path).catch(() => undefined) : undefined;
}
