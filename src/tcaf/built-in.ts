/**
 * The envelope for those who don't have TCAF. It names no target path, so `readEnvelope` finds none. It holds no
 * forms and no instructions, which a small model would copy out: each step's own are sent beside it.
 */
export const builtInEnvelope = (request: string) => `# Task Contract Run Envelope
Operation: task
Adapter: cline

## Bound input
${request.trim()}
`;

/** TCAF's reply forms in our words, for a step that is carried by hand and so has no `submit_contract`. */
export const REPLY_FORMS = `The smallest contract that fulfils the request, with every <...> filled in:

READY — <one sentence>
Goal: <one sentence>
Findings: <what the writer of each file needs to know>
Modify:
- \`<path>\` — <what changes in it, or "delete">
Checks:
- \`<exact command>\`

Modify is the only permission to write. List every file to change, create or delete, tests too, in the order of writing. No folders or wildcards. A change of wording needs no check.

If you need a decision that the files can't settle:

BLOCKED — <one sentence>
Needed decision:
- <a question>

If the request is several tasks:

DECOMPOSITION REQUIRED — <one sentence>
Proposed steps:
1. <a task>
Recommended first step: <its number>

If an approved contract is not enough:

AMENDMENT REQUIRED — <one sentence>
Requested change: <what and why>
Contract fields changed:
- Modify: add \`<path>\`

If an approved contract covers what is asked, "CLARIFICATION — <answer>". If that is unrelated to it, "SEPARATE TASK — <why>".`;
