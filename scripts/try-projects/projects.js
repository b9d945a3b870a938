import { compiledProjects } from "./projects/compiled.js";
import { nodeProjects } from "./projects/node.js";
import { pythonProjects } from "./projects/python.js";

/**
 * Real projects, each a published release that includes its tests. Paths are relative to the project's folder.
 *
 *   releases  what is unpacked, and `into` which folder if not the project's own. The checksum pins it
 *   adapted   how the set-up changes the project, in words. `manifests`, `files`, `edits` and `setUp` do it
 *   manifests fields that replace those of a package.json
 *   files     text that is added to the end of a file, which need not exist
 *   edits     replacements, each of a text that occurs once
 *   ignored   the lines that are added to .gitignore
 *   tools     those of tools.js that it needs
 *   setUp     shell commands that install the dependencies
 *   outside   a command that prints the dependencies that lie elsewhere, and a pattern that finds each path in its output
 *   check     the contract's check
 *   bug       the edit that breaks the check, and what the check then prints
 *   install   an edit that adds a dependency, the `command` that generates the `lock` file, a `check` that needs the
 *             dependency, and the command that takes it out again
 */
export const projects = [...nodeProjects, ...pythonProjects, ...compiledProjects];
