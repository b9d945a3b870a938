import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { builtInEnvelope } from "../../src/tcaf/built-in.ts";
import { contract, request } from "../../test/support/demo.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { stopAtExit } from "../setup/processes.js";

/** The built-in envelope, padded to the size of the TCAF runner's. */
const tcafSizedEnvelope = `${builtInEnvelope(request)}\n`.padEnd(
  14_000,
  "This sentence stands in for the instructions of a TCAF module. ",
);

/** What a developer would paste into Cline for one file. */
export const writePrompt = (path) => `${contract}\n${tcafSizedEnvelope}\n\nTCAF CLINE STEP: WRITE ${path}`;

/** The baseline: the SDK as npm ships it, in a process with a temporary home. */
export async function startDefaultCline() {
  const home = scratchDirectory("cline");
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CLINE_|OTEL_|XDG_)/i.test(name));
  const child = fork(join(import.meta.dirname, "default-cline-process.js"), [home], {
    env: { ...Object.fromEntries(inherited), HOME: home, USERPROFILE: home },
    execArgv: ["--disable-warning=ExperimentalWarning"],
  });
  const stop = stopAtExit(child);
  const ended = new AbortController();
  child.on("exit", (code) => ended.abort(new Error(`The default Cline session ended with ${code}.`)));
  const answer = async () => (await once(child, "message", { signal: ended.signal }))[0];
  const { importMs } = await answer();
  return {
    importMs,
    stop,
    /** Runs a session to its end, and gives the `clock()` at which it was started. */
    async session(root, baseUrl, prompt) {
      child.send({ root, baseUrl, prompt });
      return (await answer()).startedAt;
    },
  };
}
