import { parseArgs } from "node:util";
import { startEditor } from "../../test/support/editor/editor.js";
import { startModel } from "../../test/support/scripted-model.js";
import { useBubblewrap } from "../setup/bubblewrap.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { casesOf } from "./cases.js";
import { developerAt } from "./developer.js";
import { newestEvents, outputsIn } from "./journal.js";
import { isDamaged, prepare, restore } from "./prepare.js";
import { projects } from "./projects.js";
import { table } from "./table.js";
import { home, putToolsOnPath } from "./tools.js";
import { modes, openWithRealHome, settingsIn } from "./window.js";

/** `node scripts/try-projects.js [NAME…] [--place sandbox|copy]`. Only the table goes to standard output. */
export async function main(args) {
  const { chosen, places } = choose(args);
  if (places.includes("sandbox")) await useBubblewrap();
  putToolsOnPath();
  const model = await startModel();
  const editor = await startEditor({ env: { TASK_CONTRACT_COPIES: scratchDirectory("copies", home) } });
  const rows = [];
  try {
    for (const project of chosen) rows.push(await tryProject(project, places, { editor, model }));
  } finally {
    await editor.stop();
    await model.close();
  }
  console.log(`\n${table(rows, places)}`);
  return rows.some(({ faults }) => Object.values(faults).flatMap(Object.values).some(Boolean)) ? 1 : 0;
}

function choose(args) {
  const { values, positionals } = parse(args);
  const names = projects.map(({ name }) => name);
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown) throw new Error(`There is no project "${unknown}". Choose from: ${names.join(", ")}.`);
  const places = Object.keys(modes).filter((place) => place === (values.place ?? place));
  if (places.length === 0) throw new Error(`There is no place "${values.place}". Choose sandbox or copy.`);
  return { chosen: projects.filter(({ name }) => positionals.length === 0 || positionals.includes(name)), places };
}

function parse(args) {
  try {
    return parseArgs({ args, options: { place: { type: "string" } }, allowPositionals: true });
  } catch (error) {
    throw new Error(`${error.message}\nUsage: node scripts/try-projects.js [NAME…] [--place sandbox|copy]`);
  }
}

async function tryProject(data, places, { editor, model }) {
  const faults = Object.fromEntries(places.map((place) => [place, {}]));
  const seconds = {};
  const project = await prepare(data).catch((error) => console.error(`${data.name}: ${error.message}`));
  if (!project) for (const place of places) faults[place]["set-up"] = "failed";
  let window;
  for (const place of project ? places : []) {
    for (const [name, run] of Object.entries(casesOf(project))) {
      const title = `${project.name} ${place} ${name}`;
      const earlier = JSON.stringify(newestEvents(editor)[0]);
      try {
        if (!window) await editor.closeWindows();
        await (isDamaged(project) ? prepare(data) : restore(project));
        await editor.setSettings(settingsIn(place, model));
        window ??= await openWithRealHome(editor, project.root);
        await run({ project, place, seconds, developer: developerAt({ editor, window, model }) });
        faults[place][name] = undefined;
        console.error(`${title}: as expected`);
      } catch (error) {
        faults[place][name] = error.message.split("\n")[0].trim();
        const events = newestEvents(editor);
        const output = JSON.stringify(events[0]) === earlier ? "" : outputsIn(events);
        const screenshot = await window?.screenshot(`try-projects ${title}`).catch(() => undefined);
        const parts = [`${title}: ${error.message}`, output, screenshot && `Screenshot: ${screenshot}`];
        console.error(`${parts.filter(Boolean).join("\n")}\n`);
        // A command or a dialog may be in the way, so the next case gets a new window.
        window = undefined;
      }
    }
  }
  return { project: data, faults, seconds };
}
