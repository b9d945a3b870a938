import { writeFileSync } from "node:fs";
import Mocha from "mocha";

/** Mocha's usual output, and the counts and the failed tests' names in the file that TASK_CONTRACT_TOTALS names. */
export default class TotalsReporter extends Mocha.reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const names = [];
    runner.on("fail", (test) => names.push(test.fullTitle()));
    runner.once("end", () => {
      const { passes: passed, failures: failed, pending } = runner.stats;
      writeFileSync(process.env.TASK_CONTRACT_TOTALS, JSON.stringify({ passed, failed, pending, names }));
    });
  }
}
