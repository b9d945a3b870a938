export interface ToolPolicy {
  /** Empty means the defaults. Otherwise only these. */
  enabled: string[];
  blocked: string[];
}

/** Whether the policy lets a step offer this tool. It can only narrow what the step has. */
export function offers(policy: ToolPolicy, name: string): boolean {
  const lists = (names: string[]) => names.some((listed) => ourName(listed) === name);
  if (lists(policy.blocked)) return false;
  if (alwaysEnabled.includes(name)) return true;
  return policy.enabled.length > 0 ? lists(policy.enabled) : name !== "run_commands";
}

/**
 * What is wrong with the policy's names, if anything. `isKnown` vouches for further names: a step's own tools, and
 * those of MCP servers.
 */
export function policyProblem(policy: ToolPolicy, isKnown: (name: string) => boolean): string | undefined {
  for (const setting of ["enabled", "blocked"] as const) {
    for (const name of policy[setting].map(ourName)) {
      const reason = notOffered.get(name);
      if (reason && setting === "enabled") {
        return `taskContract.tools.enabled names Cline's "${name}", which Task Contract does not offer: ${reason}. Remove it from the setting.`;
      }
      if (!reason && !ours.includes(name) && !isKnown(name)) {
        return `taskContract.tools.${setting} names an unknown tool, "${name}". Use ${ours.join(", ")}, or SERVER__TOOL for a tool of an MCP server.`;
      }
    }
  }
  return undefined;
}

/** Why a step cannot work without the tool that ends it. */
export function withheld(policy: ToolPolicy, name: string): string {
  const blocker = policy.blocked.find((listed) => ourName(listed) === name);
  return blocker
    ? `This step needs ${name}, but taskContract.tools.blocked names "${blocker}". Remove it from the setting.`
    : `This step needs ${name}, but taskContract.tools.enabled leaves it out. Add it to the setting.`;
}

function ourName(listed: string): string {
  const name = listed.trim();
  return name === "editor" || name === "apply_patch" ? "propose_write" : name;
}

/** These tools only say what a reply could also say in text, so a list of enabled tools need not name them. */
const alwaysEnabled = ["submit_contract", "request_changes"];

const ours = [
  "list_files",
  "search_codebase",
  "read_files",
  "find_references",
  "read_git",
  "propose_write",
  "run_commands",
  "try_command",
  "skills",
  ...alwaysEnabled,
];

const notOffered = new Map([
  ["fetch_web_content", "it could send project text to any address (an MCP server can fetch, with a click per call)"],
  ["web_search", "it runs at the provider, where no policy applies (an MCP server can search, with a click per call)"],
  ["ask_question", "the model asks in its reply, and you answer in the sidebar"],
  ["submit_and_exit", "a step ends with its reply or its proposal"],
  ["spawn_agent", "sub-agents skip approval"],
]);
