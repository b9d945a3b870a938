import { createHash } from "node:crypto";
import { cpSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { languages, unpack } from "../eval/languages.js";
import { run } from "../setup/processes.js";

const quietly = (command, args, cwd) => run(command, args, { cwd, quiet: true });

/** Each `download` unpacks a release into `into`, and gives its checksum. */
export const registries = {
  npm: languages.javascript,
  go: languages.go,

  pypi: {
    async download({ name, version, checksum }, work, into) {
      // pip runs a source package's build backend, so it must check the hash itself, before that.
      writeFileSync(join(work, "wanted.txt"), `${name}==${version} --hash=${checksum}\n`);
      await quietly("python3", ["-m", "pip", "download", "--no-deps", `--no-binary=${name}`, "-r", "wanted.txt"], work);
      return unpack(work, into);
    },
  },

  crates: {
    async download({ name, version }, work, into) {
      const manifest = `[package]\nname = "wanted"\n[lib]\npath = "lib.rs"\n[dependencies]\n${name} = "=${version}"\n`;
      writeFileSync(join(work, "Cargo.toml"), manifest);
      await quietly("cargo", ["vendor"], work);
      cpSync(join(work, "vendor", name), into, { recursive: true });
      const checksums = join(into, ".cargo-checksum.json");
      const hash = JSON.parse(readFileSync(checksums, "utf8")).package;
      rmSync(checksums);
      return `sha256:${hash}`;
    },
  },

  maven: {
    async download({ name, version, classifier }, work, into) {
      const copy = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy";
      const artifact = `${name}:${version}:jar:${classifier}`;
      await quietly("mvn", ["-B", copy, `-Dartifact=${artifact}`, `-DoutputDirectory=${work}`], work);
      const jar = join(work, globSync("*.jar", { cwd: work })[0]);
      await quietly("jar", ["xf", jar], into);
      return `sha256:${createHash("sha256").update(readFileSync(jar)).digest("hex")}`;
    },
  },
};
