import { useEffect, useRef } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { link, whole } from "../format.ts";
import {
  AudiencePicker,
  Badge,
  Button,
  Card,
  Empty,
  Gauge,
  List,
  Loaded,
  Problem,
  Row,
  submitted,
  When,
} from "../kit.tsx";
import { say } from "../messages.ts";
import { kept, useShared } from "../shared.ts";

type MemoryFile = Output<"memory">[0];
type Shown = MemoryFile["entries"][0];
type Place = Pick<MemoryFile, "audience" | "target">;

const BLANK = { text: "", heading: "" };
const TITLES = { memory: say.notes(), user: say.aboutYou() };

export function Memory({ audience = "private" }: { audience?: string }) {
  return (
    <>
      <AudiencePicker
        audiences={useQuery("audiences", {}).data}
        value={audience}
        onChoose={(chosen) => location.replace(link("learning", "memory", chosen))}
      />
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
          {({ id, target, text, source, atMs }) => (
            <Row key={id} title={<span class="excerpt">{text}</span>} note={source}>
              <When atMs={atMs} />
              {target && (
                <div class="actions">
                  <Button label={say.restore()} onPress={() => act(call("restore", { audience, target, id }))} />
                  <Button
                    label={say.remove()}
                    icon="remove"
                    onPress={() => act(call("forget", { audience, target, id }))}
                  />
                </div>
              )}
            </Row>
          )}
        </List>
      </Card>
    </>
  );
}

function FileCard({ audience, target, source, chars, limitChars, headings, entries, problem }: MemoryFile) {
  const place = { audience, target };
  const draft = kept(`new entry ${audience} ${target}`, BLANK);
  const edits = kept<Shown[]>(`entries ${audience} ${target}`, []);
  const [typed, editing] = [useShared(draft), useShared(edits)];
  // What is being typed outlives its entry, which Limpet may change at any time.
  const gone = editing.filter(({ id }) => !entries.some((entry) => entry.id === id));
  const add = submitted(
    async ({ text = "", heading = "" }) =>
      (await act(call("remember", { ...place, text, heading }))) && draft.set(BLANK),
  );
  const rows = [...entries, ...gone].flatMap((entry, index, all) => [
    entry.heading !== (all[index - 1]?.heading ?? "") && (
      <h3 key={`above ${entry.id}`} class="block note">
        {entry.heading || say.noHeading()}
      </h3>
    ),
    editing.some(({ id }) => id === entry.id) ? (
      <Editor
        key={entry.id}
        place={place}
        entry={editing.find(({ id }) => id === entry.id) ?? entry}
        isGone={gone.includes(entry)}
        onType={(text) => edits.set(edits.value.map((each) => (each.id === entry.id ? { ...each, text } : each)))}
        onEnd={() => edits.set(edits.value.filter(({ id }) => id !== entry.id))}
      />
    ) : (
      <Entry key={entry.id} place={place} {...entry} onEdit={() => edits.set([...edits.value, entry])} />
    ),
  ]);
  if (problem)
    return (
      <Card title={TITLES[target]}>
        <Problem>{problem}</Problem>
      </Card>
    );
  return (
    <Card
      title={TITLES[target]}
      aside={<span class="note">{say.fileSize({ file: source, chars: whole(chars), most: whole(limitChars) })}</span>}
    >
      <div class="block">
        <Gauge isLimit label={say.howFull({ file: source })} value={chars} max={limitChars} />
      </div>
      {rows}
      {rows.length === 0 && <Empty>{say.emptyMemory()}</Empty>}
      <form class="inline block" onSubmit={add}>
        <input
          name="text"
          aria-label={say.newEntry({ file: source })}
          placeholder={say.somethingToRemember()}
          autocomplete="off"
          value={typed.text}
          onInput={({ currentTarget }) => draft.set({ ...draft.value, text: currentTarget.value })}
          required
        />
        {headings.length > 0 && (
          <select
            name="heading"
            aria-label={say.underHeading({ file: source })}
            value={headings.includes(typed.heading) ? typed.heading : ""}
            onChange={({ currentTarget }) => draft.set({ ...draft.value, heading: currentTarget.value })}
          >
            <option value="">{say.noHeading()}</option>
            {headings.map((heading) => (
              <option value={heading}>{heading}</option>
            ))}
          </select>
        )}
        <button type="submit">{say.add()}</button>
      </form>
    </Card>
  );
}

interface Editing {
  place: Place;
  /** With the text as typed so far. */
  entry: Shown;
  isGone: boolean;
  onType(text: string): void;
  onEnd(): void;
}

function Editor({ place, entry, isGone, onType, onEnd }: Editing) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), []);
  const save = submitted(
    async ({ text = "" }) =>
      (await act(call("remember", { ...place, text, ...(isGone ? { heading: entry.heading } : { id: entry.id }) }))) &&
      onEnd(),
  );
  return (
    <form
      class="block"
      onSubmit={save}
      onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && onEnd()}
    >
      <textarea
        ref={field}
        name="text"
        aria-label={say.entry()}
        value={entry.text}
        onInput={({ currentTarget }) => onType(currentTarget.value)}
        required
      />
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

const Entry = ({ place, id, text, pinned, onEdit }: Shown & { place: Place; onEdit(): void }) => (
  <Row title={<span class="entry">{[text, pinned && <Badge word="pinned" />]}</span>}>
    <div class="tools">
      <Button
        label={pinned ? say.unpin() : say.pin()}
        icon="pin"
        onPress={() => act(call("remember", { ...place, id, text, pin: !pinned }))}
      />
      <Button label={say.edit()} icon="edit" onPress={onEdit} />
      <Button label={say.remove()} icon="remove" onPress={() => act(call("forget", { ...place, id }))} />
    </div>
  </Row>
);
