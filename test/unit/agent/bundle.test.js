import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { withoutCallRepair } from "../../../scripts/bundle-worker.js";

describe("the patch of the SDK", () => {
  async function bundle(name, options) {
    const root = await mkdtemp(join(tmpdir(), "task-contract-bundle-"));
    const directory = join(root, "@cline", "llms", "dist");
    await mkdir(directory, { recursive: true });
    await writeFile(join(directory, name), `stream({${options}last:1})`);
    const settings = { entryPoints: [join(directory, name)], write: false, minify: true, logLevel: "silent" };
    return build({ ...settings, plugins: [withoutCallRepair] }).finally(() => rm(root, { recursive: true }));
  }
  const repair = "experimental_repairToolCall:r,";

  it("removes the repair of tool calls", async () => {
    assert.equal((await bundle("index.js", repair)).outputFiles[0].text, "stream({last:1});\n");
  });

  it("fails the build if the file or the option is renamed, or the option is there twice", async () => {
    await assert.rejects(bundle("main.js", repair), /found 0/);
    await assert.rejects(bundle("index.js", "repairToolCall:r,"), /found 0/);
    await assert.rejects(bundle("index.js", repair + repair), /found 2/);
  });
});
