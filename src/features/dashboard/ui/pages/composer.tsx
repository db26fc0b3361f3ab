// The message field. What is typed or attached stays in this tab until the gateway has stored it.

import { useEffect, useRef } from "preact/hooks";
import { request } from "../api.ts";
import { act, toast } from "../data.ts";
import { Icon } from "../icons.tsx";
import { dropFile, keepFile, keptFiles } from "../kept-files.ts";
import { Button } from "../kit.tsx";
import { say } from "../messages.ts";
import { kept, Shared, signOuts, useShared } from "../shared.ts";

/** `id` stays while the message does, so that the gateway knows one that it has taken already. */
interface Draft {
  text: string;
  id?: string;
}

const draft = kept<Draft>("draft", { text: "" });
const attached = new Shared<File[]>([]);
/** Those whose request has not been answered. */
export const sending = kept<(Draft & { fileNames: string[] })[]>("sending", []);

// A reload has cut these off.
for (const cutOff of sending.value.toReversed()) giveBack(cutOff, []);
sending.set([]);
void keptFiles().then((files) => attached.set([...files, ...attached.value]));
signOuts.listen(() => attached.set([]));

function giveBack({ text, id }: Draft, files: File[]): void {
  const isAlone = !draft.value.text && attached.value.length === 0;
  draft.set(isAlone ? { text, id } : { text: `${text}\n${draft.value.text}`.trim() });
  attached.set([...files, ...attached.value]);
}

/** Not `randomUUID`, which a page on plain HTTP lacks. */
const newId = (): string => crypto.getRandomValues(new Uint32Array(3)).join("-");

export function post(text: string, files: File[] = [], id = newId()): Promise<boolean> {
  const body = new FormData();
  body.set("id", id);
  body.set("text", text);
  for (const file of files) body.append("files", file);
  return act(request("say", { method: "POST", body }));
}

async function send(event: Event): Promise<void> {
  event.preventDefault();
  const [{ text, id = newId() }, files] = [draft.value, attached.value];
  if (!text.trim() && files.length === 0) return;
  const message = { text, id, fileNames: files.map(({ name }) => name) };
  sending.set([...sending.value, message]);
  draft.set({ text: "" });
  attached.set([]);
  document.querySelector(".scroller")?.scrollTo(0, 0);
  if (await post(text, files, id)) files.forEach(dropFile);
  else giveBack(message, files);
  sending.set(sending.value.filter((each) => each !== message));
}

/** With other files it is another message, so the draft loses its id. */
function setFiles(files: File[]): void {
  for (const file of files) if (!attached.value.includes(file)) keepFile(file);
  for (const file of attached.value) if (!files.includes(file)) dropFile(file);
  attached.set(files);
  draft.set({ text: draft.value.text });
}

export function Composer({ isBusy, attachmentMb = Infinity }: { isBusy?: boolean; attachmentMb?: number }) {
  const [{ text }, files] = [useShared(draft), useShared(attached)];
  const picker = useRef<HTMLInputElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
  function attach(more?: FileList | null): void {
    if (!more?.length) return;
    const all = [...attached.value, ...more];
    if (all.reduce((sum, { size }) => sum + size, 0) <= attachmentMb * 2 ** 20) setFiles(all);
    else toast.set({ text: say.filesTooLarge({ megabytes: attachmentMb }), isError: true });
  }
  useEffect(() => (hasKeyboard ? field.current?.focus() : undefined), []);
  useEffect(() => {
    // Anywhere on the page, which the browser would otherwise leave to show the file.
    const take = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") attach(event.dataTransfer.files);
    };
    const leaving = new AbortController();
    for (const type of ["dragover", "drop"] as const) addEventListener(type, take, { signal: leaving.signal });
    return () => leaving.abort();
  }, [attachmentMb]);

  return (
    <form class="composer" onSubmit={send}>
      {files.length > 0 && (
        <div class="actions">
          {files.map((file) => (
            <Button label={`${file.name} ✕`} onPress={() => setFiles(files.filter((each) => each !== file))} />
          ))}
        </div>
      )}
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          attach(currentTarget.files);
          currentTarget.value = "";
        }}
      />
      <Button label={say.attachFiles()} icon="attach" onPress={() => picker.current?.click()} />
      <textarea
        ref={field}
        rows={1}
        aria-label={say.message()}
        placeholder={say.messageLimpet()}
        value={text}
        onInput={({ currentTarget }) => draft.set({ text: currentTarget.value })}
        onPaste={({ clipboardData }) => attach(clipboardData?.files)}
        // An input method uses Enter to choose a word, and a phone has no other way to break a line.
        onKeyDown={(event) =>
          event.key === "Enter" && hasKeyboard && !event.shiftKey && !isChoosingWord(event) && send(event)
        }
      />
      {isBusy && <Button label={say.stop()} onPress={() => post("/stop")} />}
      <button type="submit" class="primary square" aria-label={say.send()}>
        <Icon name="send" />
      </button>
    </form>
  );
}

/** Safari ends a composition before it reports the key that did so, which only the code 229 then tells. */
const isChoosingWord = ({ isComposing, keyCode }: KeyboardEvent): boolean => isComposing || keyCode === 229;
