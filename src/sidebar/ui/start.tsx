import { type Action, type Click, continued, requestBox, type StartView } from "../protocol.ts";
import { Links, Notice, useSend } from "./actions.tsx";
import { setDraft, useDraft } from "./host.ts";
import { Split } from "./menu.tsx";
import { Caution } from "./text.tsx";
import { TextBox } from "./text-box.tsx";

const chooseModel: Click = { type: "command", name: "chooseModel" };

/** Kept beside the request's text, so that the two outlast a reload together. */
export const continuedBox = "continued";

export function Start({ view }: { view: StartView }) {
  const { folders, model, operations } = view;
  const send = useSend();
  const request = useDraft(requestBox) ?? "";
  const [chosenFolder, chosenEnvelope] = [useDraft("folder"), useDraft("envelope")];
  const folder = (folders.find(({ root }) => root === chosenFolder) ?? folders[0])?.root;
  const operation =
    chosenEnvelope === "" ? undefined : (operations?.find((id) => id === chosenEnvelope) ?? (operations && "task"));
  const earlier = continued.safeParse(JSON.parse(useDraft(continuedBox) ?? "null")).data;
  const target = { folder, operation, builtIn: !operation, continues: earlier?.id };
  const start = (route: "session" | "manual") => send({ type: "new", request, ...target, route }, requestBox);
  const importContract = () => send({ type: "importContract", text: request, ...target }, requestBox);
  const [label, press] =
    folder === undefined
      ? ["Open a folder", () => send({ type: "openFolder" })]
      : model
        ? ["Inspect and propose a contract", () => start("session")]
        : ["Choose a model", () => send(chooseModel)];
  const menu = [
    { label: "Use as a contract", choose: importContract },
    { label: "Start from a file…", choose: () => send({ type: "command", name: "newFromFile" }) },
    { label: "Copy for Cline's extension", choose: () => start("manual") },
  ];
  const links: Action[] = [
    ...(model ? [{ label: model, icon: "sparkle", send: chooseModel }] : []),
    ...(view.canGoBack
      ? [{ label: "Back to the task", icon: "arrow-left", send: { type: "backToTask" } as const }]
      : []),
  ];

  return (
    <main class="start">
      <h1>New task</h1>
      <p>
        The model reads your project and proposes a contract: a plan that lists the files to change and the checks to
        run. Only the files that you approve can change.
      </p>
      <TextBox
        box={requestBox}
        label="Request"
        text={request}
        placeholder={`Describe a change or ask a question. Type @ to attach a file${operations ? ", or paste a TCAF envelope" : ""}`}
        focus
        attaches
        onSubmit={press}
      />
      {earlier && (
        <div>
          <p class="aside">{earlier.note}</p>
          <div class="links">
            <button type="button" class="link" onClick={() => setDraft(continuedBox, undefined)}>
              Make it a separate task
            </button>
          </div>
        </div>
      )}
      {folders.length > 1 && (
        <Choice box="folder" label="Folder" value={folder} options={folders.map(({ root, name }) => [root, name])} />
      )}
      {operations && (
        <Choice
          box="envelope"
          label="Envelope"
          value={operation ?? ""}
          options={[...operations.map((id) => [id, `TCAF runner: ${id}`]), ["", "Built-in"]]}
        />
      )}
      <Notice notice={view.notice} />
      {view.warning && <Caution text={view.warning} />}
      {folder === undefined && <p>No folder is open. A task needs a project to work on.</p>}
      <div class="buttons">
        <Split look="primary" menu={folder === undefined ? [] : menu}>
          <button type="button" class="primary" onClick={press}>
            {label}
          </button>
        </Split>
      </div>
      <Links actions={links} />
    </main>
  );
}

function Choice({ box, label, value, options }: { box: string; label: string; value?: string; options: string[][] }) {
  return (
    <>
      <label for={box}>{label}</label>
      <select id={box} value={value} onChange={(event) => setDraft(box, event.currentTarget.value)}>
        {options.map(([id, name]) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </>
  );
}
