import { isDeepStrictEqual } from "node:util";

/** How the results of `byHand` differ from those recorded for the commit. */
export function faultsByHand({ unloaded = [], unnoticed = [], ...commit }, { hunks, ...found }) {
  const { withoutChange, withOldTests } = commit;
  const names = Object.keys(hunks);
  return differences(
    { withoutChange, withOldTests, unloaded, unnoticed, hunks: commit.hunks },
    { ...found, unnoticed: names.filter((name) => hunks[name] === "passes"), hunks: names.length },
  );
}

/** How the API's `proof` and the sidebar's sentences differ from what is recorded for the commit. */
export function faultsIn(commit, wantedPlace, { task, text, place }) {
  const { rehearsal, proof, notice = "" } = task;
  if (rehearsal?.status !== "passed") return [`the rehearsal is ${rehearsal?.status ?? "missing"} ${notice}`.trim()];
  const { withoutChange, withOldTests, unloaded = [], comments = [] } = commit;
  const unnoticed = (commit.unnoticed ?? []).filter((hunk) => !comments.includes(hunk));
  const sentences = [
    [/fails? without the fix/, withoutChange === "fails"],
    [/do not load without this change/, withoutChange === "does not load"],
    [/pass(?:es)? without this change/, withoutChange === "passes"],
    [/This changes what the old tests expect/, withOldTests === "fails"],
    [/The old tests do not load/, withOldTests === "does not load"],
    [/No check loads/, unloaded.length > 0],
    [/No check notices/, unnoticed.length > 0],
    [/A check fails if any one hunk/, unnoticed.length === 0],
    [/no longer runs?, or/, commit.renamesTests === true],
    [/no clear result|There was no time/, false],
  ];
  return [
    ...differences(
      { place: wantedPlace, status: "done", withoutChange, withOldTests, unloaded, unnoticed },
      { ...proof, place, unnoticed: proof.unnoticed.map(({ path, line }) => `${path}:${line}`) },
    ),
    ...sentences
      .filter(([sentence, isTrue]) => sentence.test(text) !== isTrue)
      .map(([sentence, isTrue]) => `the sidebar ${isTrue ? "does not say" : "says"} ${sentence}`),
  ];
}

const differences = (wanted, found) =>
  Object.keys(wanted)
    .filter((key) => !isDeepStrictEqual(found[key], wanted[key]))
    .map((key) => `${key} is ${JSON.stringify(found[key])} instead of ${JSON.stringify(wanted[key])}`);
