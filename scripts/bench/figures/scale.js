import { join } from "node:path";
import { scratchDirectory } from "../../setup/cleanup.js";
import { run } from "../../setup/processes.js";
import { startHeadless } from "../headless.js";
import { alternately, MB, median, timed } from "../sampling.js";
import { sampleEvents, storeTasks } from "../workloads.js";

export async function measure(rig) {
  const events = await sampleEvents(rig);
  const stores = [];
  for (const count of [100, 1000]) {
    const storage = scratchDirectory("store");
    stores.push({ storage, ...(await storeTasks(storage, rig.sample(), count, events)) });
  }
  return [
    ...(await restoring(stores)),
    // A second listing would find the cards that the first one left.
    ...(await growth(rig, "history", ["100", "1,000 past tasks, listed"], stores, 1)),
    ...(await growth(rig, "contract", ["5", "50 files in a contract, all written"], [5, 50])),
    ...(await growth(rig, "file", ["1 MB", "A 10 MB file, written"], [MB, 10 * MB])),
    ...(await growth(rig, "reply", ["0.1 MB", "A 1 MB reply, read"], [MB / 10, MB])),
  ];
}

/** The part of activation that reads the store, repeated more often than an editor could be started. */
async function restoring(stores) {
  const restore = async ({ root, storage }) => {
    let headless;
    const time = await timed(async () => {
      headless = await startHeadless({ root, storage });
    });
    await headless.stop();
    return time;
  };
  const samplers = stores.map((store) => () => restore(store));
  const [baseline, value] = (await alternately(50, samplers, { warmUp: 5 })).map(median);
  return [{ name: "1,000 past tasks, current one restored", value, unit: "ms", baseline, against: "100", ratio: 1.2 }];
}

async function growth(rig, job, [against, name], sizes, rounds = 3) {
  const script = join(import.meta.dirname, "../scale-process.js");
  const samplers = sizes.map((size) => async () => {
    const input = JSON.stringify({ job, size, workerPath: await rig.workerPath() });
    return JSON.parse(await run(process.execPath, ["--no-warnings", script, input], { quiet: true }));
  });
  const [usual, tenfold] = (await alternately(rig.rounds(rounds), samplers)).map((runs) => ({
    time: median(runs.map(({ time }) => time)),
    memory: median(runs.map(({ memory }) => memory)),
  }));
  return [
    { name: `${name}: time`, value: tenfold.time, unit: "ms", baseline: usual.time, against, ratio: 10 },
    { name: `${name}: memory`, value: tenfold.memory, unit: "MB", baseline: usual.memory, against, ratio: 10 },
  ];
}
