import { useEffect, useRef, useState } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { whole } from "../format.ts";
import { AudiencePicker, Badge, Button, Card, Empty, Gauge, List, Loaded, Row, submitted, When } from "../kit.tsx";

type MemoryFile = Output<"memory">[0];
type Place = Pick<MemoryFile, "audience" | "target">;

const TITLES = { memory: "Notes", user: "About you" };

export function Memory() {
  const [audience, setAudience] = useState("private");
  return (
    <>
      <AudiencePicker value={audience} onChoose={setAudience} />
      <Loaded query={useQuery("memory", { audience })}>
        {(files) => (
          <div class="columns">
            {files.map((file) => (
              <FileCard key={file.path} {...file} />
            ))}
          </div>
        )}
      </Loaded>
      <Card title="Archive">
        <List
          pages={usePages("archive", { audience })}
          empty="When a file is full, older entries move here. Searches still find them."
        >
          {({ text, source, atMs }) => (
            <Row title={<span class="excerpt">{text}</span>} note={source}>
              <When atMs={atMs} />
            </Row>
          )}
        </List>
      </Card>
    </>
  );
}

function FileCard({ audience, target, source, chars, limitChars, entries }: MemoryFile) {
  const place = { audience, target };
  const [editing, setEditing] = useState<string>();
  // What is being typed outlives its entry, which Limpet may change at any time.
  const isGone = editing !== undefined && !entries.some(({ text }) => text === editing);
  const rows = isGone ? [...entries, { text: editing, pinned: false }] : entries;
  const add = submitted(
    async ({ text = "" }, form) => (await act(call("remember", { ...place, text }))) && form.reset(),
  );
  return (
    <Card
      title={TITLES[target]}
      aside={<span class="note">{`${source} · ${whole(chars)} of ${whole(limitChars)} characters`}</span>}
    >
      <div class="block">
        <Gauge isLimit label={`How full ${source} is`} value={chars} max={limitChars} />
      </div>
      {rows.map((entry) =>
        entry.text === editing ? (
          <Editor key={entry.text} place={place} old={editing} isGone={isGone} onEnd={() => setEditing(undefined)} />
        ) : (
          <Entry key={entry.text} place={place} {...entry} onEdit={() => setEditing(entry.text)} />
        ),
      )}
      {rows.length === 0 && <Empty>Nothing yet. What you add here is in every prompt.</Empty>}
      <form class="inline block" onSubmit={add}>
        <input
          name="text"
          aria-label={`New entry in ${source}`}
          placeholder="Something to remember"
          autocomplete="off"
          required
        />
        <button type="submit">Add</button>
      </form>
    </Card>
  );
}

function Editor({ place, old, isGone, onEnd }: { place: Place; old: string; isGone: boolean; onEnd(): void }) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), []);
  const save = submitted(
    async ({ text = "" }) =>
      (await act(call("remember", { ...place, text, old: isGone ? undefined : old }))) && onEnd(),
  );
  return (
    <form
      class="block"
      onSubmit={save}
      onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && onEnd()}
    >
      <textarea ref={field} name="text" aria-label="Entry" defaultValue={old} required />
      <div class="actions">
        <button type="submit" class="primary">
          {isGone ? "Add as a new entry" : "Save"}
        </button>
        <Button label="Cancel" onPress={onEnd} />
        {isGone && <span class="note">The entry has changed meanwhile.</span>}
      </div>
    </form>
  );
}

const Entry = ({ place, text, pinned, onEdit }: MemoryFile["entries"][0] & { place: Place; onEdit(): void }) => (
  <Row title={<span class="entry">{[text, pinned && <Badge word="pinned" />]}</span>}>
    <div class="tools">
      <Button
        label={pinned ? "Unpin" : "Pin, so that it is never archived"}
        icon="pin"
        onPress={() => act(call("remember", { ...place, old: text, text, pin: !pinned }))}
      />
      <Button label="Edit" icon="edit" onPress={onEdit} />
      <Button label="Remove" icon="remove" onPress={() => act(call("forget", { ...place, text }))} />
    </div>
  </Row>
);
