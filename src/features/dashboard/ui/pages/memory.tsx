import { useEffect, useRef, useState } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { whole } from "../format.ts";
import { AudiencePicker, Badge, Button, Card, Empty, Gauge, List, Loaded, Row, submitted, When } from "../kit.tsx";
import { say } from "../messages.ts";

type MemoryFile = Output<"memory">[0];
type Place = Pick<MemoryFile, "audience" | "target">;

const TITLES = { memory: say.notes(), user: say.aboutYou() };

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
      <Card title={say.archive()}>
        <List pages={usePages("archive", { audience })} empty={say.emptyArchive()}>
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
      aside={<span class="note">{say.fileSize({ file: source, chars: whole(chars), most: whole(limitChars) })}</span>}
    >
      <div class="block">
        <Gauge isLimit label={say.howFull({ file: source })} value={chars} max={limitChars} />
      </div>
      {rows.map((entry) =>
        entry.text === editing ? (
          <Editor key={entry.text} place={place} old={editing} isGone={isGone} onEnd={() => setEditing(undefined)} />
        ) : (
          <Entry key={entry.text} place={place} {...entry} onEdit={() => setEditing(entry.text)} />
        ),
      )}
      {rows.length === 0 && <Empty>{say.emptyMemory()}</Empty>}
      <form class="inline block" onSubmit={add}>
        <input
          name="text"
          aria-label={say.newEntry({ file: source })}
          placeholder={say.somethingToRemember()}
          autocomplete="off"
          required
        />
        <button type="submit">{say.add()}</button>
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
      <textarea ref={field} name="text" aria-label={say.entry()} defaultValue={old} required />
      <div class="actions">
        <button type="submit" class="primary">
          {isGone ? say.addAsNew() : say.save()}
        </button>
        <Button label={say.cancel()} onPress={onEnd} />
        {isGone && <span class="note">{say.entryChanged()}</span>}
      </div>
    </form>
  );
}

const Entry = ({ place, text, pinned, onEdit }: MemoryFile["entries"][0] & { place: Place; onEdit(): void }) => (
  <Row title={<span class="entry">{[text, pinned && <Badge word="pinned" />]}</span>}>
    <div class="tools">
      <Button
        label={pinned ? say.unpin() : say.pin()}
        icon="pin"
        onPress={() => act(call("remember", { ...place, old: text, text, pin: !pinned }))}
      />
      <Button label={say.edit()} icon="edit" onPress={onEdit} />
      <Button label={say.remove()} icon="remove" onPress={() => act(call("forget", { ...place, text }))} />
    </div>
  </Row>
);
