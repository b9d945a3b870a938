import { parseArgs } from "node:util";
import { startModel } from "../../test/support/scripted-model.js";
import { useBubblewrap } from "../setup/bubblewrap.js";
import { shell } from "../try-projects/shell.js";
import { modes } from "../try-projects/window.js";
import { byHand } from "./by-hand.js";
import { checkOut, goTo } from "./checkout.js";
import { projects } from "./commits.js";
import { faultsByHand, faultsIn } from "./compare.js";
import { headless } from "./headless.js";
import { inEditor } from "./in-editor.js";
import { playCommit } from "./model.js";

const USAGE =
  "Usage: node scripts/try-commits.js [PROJECT|COMMIT…] [--repositories FOLDER] [--place sandbox|copy | --headless | --by-hand] [--verbose]";

/** Long enough that a slow machine leaves no experiment out. */
const PROOF_SECONDS = 600;

/** Prints one line for each commit and place, and fails if any result differs from the one in `commits.js`. */
export async function main(args) {
  const { values, chosen, places } = choose(args);
  const trier = values["by-hand"] ? manually : await withExtension(values, places);
  let status = 0;
  try {
    for (const project of chosen) {
      const root = await checkOut(project, values.repositories);
      for (const place of trier.places)
        for (const commit of project.commits) {
          const faults = await trier.faultsOf(project, root, commit, place).catch((error) => [error.message]);
          console.log(`${project.name} ${commit.id} ${place}: ${faults.join("; ") || "as expected"}`);
          if (faults.length > 0) status = 1;
        }
    }
  } finally {
    await trier.stop?.();
  }
  return status;
}

const manually = {
  places: ["by hand"],
  faultsOf: async (project, root, commit) => faultsByHand(commit, await byHand(project, root, commit)),
};

async function withExtension(options, places) {
  if (places.includes("sandbox")) await useBubblewrap();
  const model = await startModel();
  const extension = await (options.headless ? headless : inEditor)(model, PROOF_SECONDS);
  return {
    places,
    async faultsOf(project, root, commit, place) {
      goTo(root, `${commit.id}^`);
      if (project.install) await shell(project.install, root);
      playCommit(model, root, commit);
      const shown = await extension.rehearse(root, place);
      const faults = faultsIn(commit, place, shown);
      if (faults.length > 0 || options.verbose) console.error(`\n${shown.text}\n${JSON.stringify(shown.task.proof)}`);
      return faults;
    },
    stop: () => extension.stop().finally(() => model.close()),
  };
}

function choose(args) {
  const { values, positionals } = parse(args);
  const known = projects.flatMap(({ name, commits }) => [name, ...commits.map(({ id }) => id)]);
  const unknown = positionals.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no project or commit "${unknown}". Choose from: ${known.join(", ")}.`);
  const possible = values.headless ? ["sandbox"] : Object.keys(modes);
  const places = possible.filter((place) => place === (values.place ?? place));
  if (places.length === 0) throw new Error(`There is no place "${values.place}". Choose ${possible.join(" or ")}.`);
  const isNamed = (...names) => positionals.length === 0 || names.some((name) => positionals.includes(name));
  const chosen = projects
    .map((project) => ({ ...project, commits: project.commits.filter(({ id }) => isNamed(project.name, id)) }))
    .filter(({ commits }) => commits.length > 0);
  return { values, chosen, places };
}

function parse(args) {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }];
  const options = { repositories: text, place: text, headless: flag, "by-hand": flag, verbose: flag };
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new Error(`${error.message}\n${USAGE}`);
  }
}
