// Small programs that run inside a test runner, and add its tests to the file `report` beside them.
// `runners/report.ts` reads that file. Neither may ever make the runner fail.

/** A pytest plugin. It is found by its entry point, so a command that sets its own PYTHONPATH just runs without it. */
const PYTEST_PLUGIN = `import os

HERE = os.path.dirname(os.path.abspath(__file__))


def pytest_configure(config):
    # A pytest that a test starts is not a run of the check.
    if HERE not in [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)]:
        return
    rest = [path for path in os.environ["PYTHONPATH"].split(os.pathsep) if os.path.abspath(path) != HERE]
    if rest:
        os.environ["PYTHONPATH"] = os.pathsep.join(rest)
    else:
        del os.environ["PYTHONPATH"]
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Report())


class Report(object):
    def __init__(self):
        self.tests = {}
        self.open = open

    def pytest_collectreport(self, report):
        if not report.passed:
            self.tests[report.nodeid] = "notLoaded" if report.failed else "skipped"

    def pytest_runtest_logreport(self, report):
        is_result = report.outcome in ("failed", "skipped") or (report.when == "call" and report.passed)
        if is_result and self.tests.get(report.nodeid) != "failed":
            self.tests[report.nodeid] = report.outcome

    def pytest_sessionfinish(self, session, exitstatus):
        try:
            is_cut = session.shouldfail or session.shouldstop or exitstatus not in (0, 1, 5)
            is_cut = is_cut or (exitstatus == 1 and len(self.tests) < session.testscollected)
            lines = ["%s %s" % (word, " ".join(name.splitlines())) for name, word in self.tests.items()]
            lines = ["start pytest"] + lines + ["end cut" if is_cut else "end complete", ""]
            with self.open(os.path.join(HERE, "report"), "ab", 0) as file:
                file.write("\\n".join(lines).encode("utf-8", "replace"))
        except Exception:
            pass
`;

/** Loaded through NODE_OPTIONS. It asks Jest or Vitest for its JSON report, unless the project has chosen its own. */
const NODE_HOOK = String.raw`try {
  const fs = require("fs");
  const path = require("path");
  const program = (process.argv[1] || "").replace(/\\/g, "/");
  const args = process.argv.slice(2);
  const named = (names) => new RegExp("/(?:" + names + ")(?:\\.[cm]?js)?$").test(program);
  // Only what starts scripts passes the hook on, so that no test and no daemon inherits it.
  if (!named("npm|npx|npm-cli|npx-cli|pnpm|pnpx|yarn|yarn-[\\d.]+|corepack|cross-env|run-s|npm-run-all")) {
    const rest = (process.env.NODE_OPTIONS || "").replace(/ ?--require "[^"]*task-contract-hook\.cjs"/, "");
    if (rest) process.env.NODE_OPTIONS = rest;
    else delete process.env.NODE_OPTIONS;
  }
  const runner = named("jest") ? "Jest" : named("vitest") ? "Vitest" : "";
  const isOwn = /^(?:--$|--(?:json|output-?file|reporter|watch|list|show|help|version|init|config|root|merge)|-[chrvw]$|(?:list|bench|init|watch|dev)$)/i;
  const setsReporters = (folder) =>
    fs.readdirSync(folder).some(
      (name) =>
        /^vite(?:st)?\.config\./.test(name) &&
        /reporters|outputFile|mergeConfig|from ["']\./.test(fs.readFileSync(path.join(folder, name), "utf8")),
    );
  const isJest = runner === "Jest";
  const isChosen = args.some((arg) => isOwn.test(arg) && !(isJest && /^(?:--config|-c$|-w$)/.test(arg)));
  if (runner && !isChosen && (isJest || !setsReporters("."))) {
    const json = path.join(__dirname, process.pid + ".json");
    fs.writeFileSync(json, "");
    if (isJest) process.argv.push("--json", "--outputFile=" + json);
    else process.argv.push("--reporter=default", "--reporter=json", "--outputFile.json=" + json);
    for (const stream of [process.stdout, process.stderr]) {
      const write = stream.write;
      stream.write = function (text, ...rest) {
        const isOurs = typeof text === "string" && text.includes("written to") && text.includes(path.basename(json));
        return write.call(this, isOurs ? "" : text, ...rest);
      };
    }
    process.on("exit", () => {
      try {
        const report = JSON.parse(fs.readFileSync(json, "utf8"));
        const lines = ["start " + runner];
        let isCut = report.wasInterrupted;
        for (const file of report.testResults.sort((a, b) => (a.name < b.name ? -1 : 1))) {
          const tests = file.assertionResults;
          if (file.status === "failed" && !tests.some((test) => test.status === "failed"))
            lines.push("notLoaded " + file.name);
          for (const { status, ancestorTitles, title } of tests) {
            const name = [file.name, ...ancestorTitles.filter(Boolean), title].join(" > ").replace(/[\r\n]+/g, " ");
            if (!isJest && status === "pending") isCut = true;
            else lines.push((status === "passed" || status === "failed" ? status : "skipped") + " " + name);
          }
        }
        lines.push(isCut ? "end cut" : "end complete", "");
        fs.appendFileSync(path.join(__dirname, "report"), lines.join("\n"));
      } catch {}
    });
  }
} catch {}
`;

export const NODE_HOOK_FILE = "task-contract-hook.cjs";

export const PYTEST_FILES = {
  "task_contract_report.py": PYTEST_PLUGIN,
  "task_contract_report-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: task-contract-report\nVersion: 1\n",
  "task_contract_report-1.dist-info/entry_points.txt": "[pytest11]\ntask_contract_report = task_contract_report\n",
};
export const NODE_FILES = { [NODE_HOOK_FILE]: NODE_HOOK };
