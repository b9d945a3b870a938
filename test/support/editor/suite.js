import { join } from "node:path";
import Mocha from "mocha";
import TotalsReporter from "../../../scripts/test/reporter.js";

/** What the editor calls in its extension host. scripts/test/in-editor.js bundles it, with the tests beside it. */
export async function run() {
  const mocha = new Mocha({ ...JSON.parse(process.env.TASK_CONTRACT_MOCHA), reporter: TotalsReporter });
  mocha.addFile(join(__dirname, "tests.cjs"));
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`Failures: ${failures}`);
}
