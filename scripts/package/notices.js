import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

const attributions = {
  "@vscode/codicons":
    "Codicons, by Microsoft Corporation, are used unmodified under the Creative Commons Attribution 4.0 " +
    "International licence (https://creativecommons.org/licenses/by/4.0/).",
};

/** The notices of every package that put bytes into a bundle, given esbuild's metafiles, and of the `others` by their folders. */
export async function noticesFor(metafiles, others = []) {
  const directories = metafiles
    .flatMap((metafile) => Object.values(metafile.outputs))
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = new Set(await Promise.all([...new Set([...directories, ...others])].map(noticeOf)));
  const introduction = "Task Contract bundles the following software, each under its own licence.";
  return `${[introduction, ...[...notices].sort()].join(`\n\n${"=".repeat(80)}\n\n`)}\n`;
}

async function noticeOf(directory) {
  const manifest = JSON.parse(await readFile(join(directory, "package.json"), "utf8"));
  const { name, version, author, repository, homepage } = manifest;
  const license = manifest.license?.type ?? manifest.license;
  const files = (await readdir(directory, { withFileTypes: true }))
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => join(directory, entry.name));
  if (!license && files.length === 0) throw new Error(`${name} is bundled but states no licence.`);

  const facts = { Licence: license, Author: author?.name ?? author, Source: repository?.url ?? repository ?? homepage };
  const heading = [
    `${name} ${version}`,
    ...Object.entries(facts).flatMap(([label, value]) => (value ? `${label}: ${value}` : [])),
  ];
  const texts = await Promise.all(files.sort().map(async (file) => (await readFile(file, "utf8")).trim()));
  if (texts.length === 0) texts.push(`The package has no licence file. See https://spdx.org/licenses/${license}.html`);
  return [heading.join("\n"), attributions[name], ...texts].filter(Boolean).join("\n\n");
}
