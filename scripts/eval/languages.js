import { createHash } from "node:crypto";
import { cpSync, existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { delimiter, join } from "node:path";
import { cache } from "../setup/paths.js";
import { run } from "../setup/processes.js";

export const home = join(cache, "eval-bugs");

// `download` unpacks a release into `into`, and gives its checksum. The sandbox shows the package managers' own caches,
// where a model could read the fixed release, so no download goes through them.
// `passed` must match the tests' output, because code that exits as it loads also ends with 0.

const javascript = {
  async useTools() {
    const tools = join(home, "node");
    const packages = ["tape@5.9.0", "jsonify@0.0.1"];
    await installOnce(tools, () =>
      quietly("npm", ["install", "-g", "--prefix", tools, "--ignore-scripts", ...packages]),
    );
    process.env.NODE_PATH = join(tools, "lib/node_modules");
  },
  async download({ name, version }, work, into) {
    await quietly("npm", ["pack", `${name}@${version}`, "--ignore-scripts", "--cache", join(work, "cache")], work);
    return unpack(work, into);
  },
  /** The published scripts also call linters and coverage tools, which are not installed. */
  adapt(files, command) {
    const manifest = { ...JSON.parse(files["package.json"]), scripts: { test: command } };
    return { ...files, "package.json": `${JSON.stringify(manifest, null, 2)}\n` };
  },
  passed: /^# ok$/m,
};

const environment = join(home, "python");
const pip = (args, cwd) => quietly(join(environment, "bin/python"), ["-m", "pip", ...args], cwd);

const python = {
  async useTools() {
    await installOnce(environment, async () => {
      await quietly("python3", ["-m", "venv", environment]);
      await pip(["install", "pytest==8.4.2", "setuptools==80.9.0"]);
    });
    // It stands in for an editable install, without which a bare `pytest` may not find the project.
    process.env.PYTHONPATH = ".";
  },
  async download({ name, version, checksum }, work, into) {
    // pip runs a source package's setup.py, so it must check the hash itself, before that.
    writeFileSync(join(work, "wanted.txt"), `${name}==${version} --hash=${checksum}\n`);
    const flags = ["--no-deps", "--no-binary=:all:", "--no-build-isolation", "--no-cache-dir"];
    await pip(["download", ...flags, "-r", "wanted.txt"], work);
    return unpack(work, into);
  },
  passed: /^\d+ passed/m,
};

const go = {
  useTools: () => quietly("go", ["version"]),
  async download({ name, version }, work, into) {
    const env = { ...process.env, GOMODCACHE: join(work, "cache"), GOFLAGS: "-modcacherw" };
    const output = await run("go", ["mod", "download", "-json", `${name}@${version}`], { cwd: work, env, quiet: true });
    const { Dir, GoMod, Sum } = JSON.parse(output.slice(output.indexOf("{")));
    cpSync(Dir, into, { recursive: true });
    // Go makes one up for a release from before modules.
    if (!existsSync(join(into, "go.mod"))) cpSync(GoMod, join(into, "go.mod"));
    return Sum;
  },
  /** The sandbox throws its build cache away, so without this every command would compile the standard library. */
  warm: (folder) => quietly("go", ["test", "-c", "-o", devNull], folder),
  passed: /^ok\s/m,
};

export const languages = { javascript, python, go };

const quietly = (command, args, cwd) => run(command, args, { cwd, quiet: true });

/** The sandbox shows an installation whose `bin` is on PATH. */
async function installOnce(folder, install) {
  const [bin, done] = [join(folder, "bin"), join(folder, "installed")];
  if (!existsSync(done)) await install().then(() => writeFileSync(done, ""));
  if (!process.env.PATH.split(delimiter).includes(bin)) process.env.PATH = `${bin}${delimiter}${process.env.PATH}`;
}

export async function unpack(work, into) {
  const [archive] = globSync(["*.tgz", "*.tar.gz"], { cwd: work });
  await quietly("tar", ["xzf", archive, "-C", into, "--strip-components=1", "--no-same-owner"], work);
  return `sha256:${createHash("sha256")
    .update(readFileSync(join(work, archive)))
    .digest("hex")}`;
}
