import assert from "node:assert/strict";
import { sandboxSigns } from "../../../src/workspace/rehearsal/sandbox/signs.ts";

describe("the signs that the sandbox is at fault", () => {
  const walls = { files: [], variables: [], links: [], isHidden: () => false, counters: "" };
  const causesIn = async (output) =>
    (await sandboxSigns({ target: { root: "/project" } }, walls, { exitCode: 1, output }, "test")).map(
      ({ cause }) => cause,
    );

  for (const [output, causes] of [
    ["Error: getaddrinfo ENOTFOUND example.test", ["network"]],
    ["EROFS: cannot write", ["write"]],
    ["E   ModuleNotFoundError: No module named 'shop'", []],
    ["FileNotFoundError: prices.csv", []],
    ["TypeError: numberOfSteps is not a function", []],
  ])
    it(`are ${causes[0] ?? "none"} in: ${output}`, async () => assert.deepEqual(await causesIn(output), causes));
});
