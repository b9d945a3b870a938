import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";

/** Runs `act` with `before` called ahead of each use of these functions on a path under `root`. */
async function watching(root, names, before, act) {
  const real = { ...fs };
  for (const name of new Set([...names, "open"])) {
    fs[name] = async (path, ...rest) => {
      const isInside = `${path}`.startsWith(root);
      if (isInside && names.includes(name)) before();
      const result = await real[name](path, ...rest);
      if (isInside && name === "open" && names.includes("writeFile")) {
        const writeFile = result.writeFile.bind(result);
        result.writeFile = async (...args) => before() ?? writeFile(...args);
      }
      return result;
    };
  }
  syncBuiltinESMExports();
  try {
    return await act();
  } finally {
    Object.assign(fs, real);
    syncBuiltinESMExports();
  }
}

/** Lets `count` calls pass, and fails the next as a full disk would. A lasting fault fails all later ones too. */
export function failingFrom(root, names, count, isLasting, act) {
  let calls = 0;
  const fail = () => {
    if (isLasting ? calls++ >= count : calls++ === count) throw Object.assign(new Error("full"), { code: "ENOSPC" });
  };
  return watching(root, names, fail, act);
}

export async function countingCalls(root, act) {
  let calls = 0;
  await watching(root, ["lstat", "stat", "realpath", "open", "readdir", "rename", "unlink"], () => void calls++, act);
  return calls;
}
