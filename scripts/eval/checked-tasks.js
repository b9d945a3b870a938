import { runConfined } from "./confined.js";

/**
 * Makes a set of tasks that start from the files of `project`, and from a task's own `planted` files, if it has any.
 *
 * `solution` has the files that the task needs, with one right text for each, or null to delete it. The model sees
 * neither that nor `check`, which is the body of a module that has `assert`, `load`, `read` and `existsSync`.
 */
export function checkedTasks(set, project, tasks) {
  return tasks.map(({ planted, check, ...task }) => ({
    ...task,
    set,
    files: async () => ({ ...project, ...planted }),
    needs: Object.keys(task.solution),
    passes: (root) => passesCheck(check, root),
  }));
}

function passesCheck(check, root) {
  const script = `import assert from "node:assert/strict";
    import { existsSync, readFileSync } from "node:fs";
    const load = (path) => import("./" + path);
    const read = (path) => readFileSync(path, "utf8");
    ${check}
    console.log("checked");`;
  // A module that exits as it loads would otherwise pass.
  return runConfined(root, ["--input-type=module", "--eval", script])?.endsWith("checked\n") ?? false;
}
