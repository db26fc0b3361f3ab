import { useState } from "preact/hooks";
import { call, type Input, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { link } from "../format.ts";
import { Badge, Button, Choice, Fold, Header, List, Loaded, Row, When } from "../kit.tsx";
import { Diff } from "../markdown.tsx";
import { say } from "../messages.ts";
import { Memory } from "./memory.tsx";
import { Skills } from "./skills.tsx";

const TABS = { journey: say.journey(), memory: say.memory(), skills: say.skills() };
const ALL: Input<"journey"> = {};
const WAITING: Input<"journey"> = { status: "pending" };
const FILTERS = {
  [say.all()]: ALL,
  [say.waiting()]: WAITING,
  [say.memory()]: { kind: "memory" },
  [say.skills()]: { kind: "skill" },
  [say.jobs()]: { kind: "job" },
  [say.settings()]: { kind: "settings" },
};
const DONE = { approve: say.approved(), reject: say.rejected(), undo: say.undone() };

export const Learning = ({ path: [tab = "journey", filter] }: { path: string[] }) => (
  <>
    <Header title={say.learning()} note={say.learningNote()} />
    <div class="tabs">
      {Object.entries(TABS).map(([name, label]) => (
        <a href={link("learning", name)} aria-current={name === tab ? "page" : undefined}>
          {label}
        </a>
      ))}
    </div>
    {tab === "memory" ? <Memory /> : tab === "skills" ? <Skills /> : <Journey onlyPending={filter === "pending"} />}
  </>
);

function Journey({ onlyPending }: { onlyPending: boolean }) {
  const [filter, setFilter] = useState(onlyPending ? WAITING : ALL);
  return (
    <>
      <Choice label={say.show()} options={FILTERS} value={filter} onChoose={setFilter} />
      <div class="timeline">
        <List pages={usePages("journey", filter)} empty={filter === WAITING ? say.noneWaiting() : say.noChanges()}>
          {(change) => <Change key={change.id} {...change} />}
        </List>
      </div>
    </>
  );
}

function Change(change: Output<"journey">["items"][0]) {
  const { id, kind, subject, summary, reason, status, audience, sessionId, atMs } = change;
  const decide = (verb: keyof typeof DONE) => () => act(call("decide", { id, verb }), DONE[verb]);
  const about = [kind, subject, audience !== "private" && audience, reason].filter(Boolean).join(" · ");
  return (
    <article class={status}>
      <Row
        title={[summary, status !== "applied" && <Badge word={status} />]}
        note={[<When atMs={atMs} />, ` · ${about}`]}
      >
        <div class="actions">
          {sessionId && <a href={link("sessions", sessionId, atMs)}>{say.session()}</a>}
          {status === "applied" && <Button label={say.undo()} onPress={decide("undo")} />}
          {status === "pending" && <Button label={say.approve()} look="primary" onPress={decide("approve")} />}
          {status === "pending" && <Button label={say.reject()} onPress={decide("reject")} />}
        </div>
      </Row>
      <Fold summary={say.diff()} startsOpen={status === "pending"}>
        <Edits id={id} />
      </Fold>
    </article>
  );
}

const Edits = (change: { id: number }) => (
  <Loaded query={useQuery("diff", change)}>{(text) => <Diff text={text} />}</Loaded>
);
