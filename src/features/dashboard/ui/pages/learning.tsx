import { useState } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { link } from "../format.ts";
import { Badge, Button, Choice, Fold, Header, List, Loaded, Row, When } from "../kit.tsx";
import { Diff } from "../markdown.tsx";
import { Memory } from "./memory.tsx";
import { Skills } from "./skills.tsx";

const TABS = { journey: "Journey", memory: "Memory", skills: "Skills" };
const FILTERS = {
  All: {},
  Waiting: { status: "pending" },
  Memory: { kind: "memory" },
  Skills: { kind: "skill" },
  Jobs: { kind: "job" },
  Settings: { kind: "settings" },
} as const;
const DONE = { approve: "Approved.", reject: "Rejected.", undo: "Undone." };

export const Learning = ({ path: [tab = "journey", filter] }: { path: string[] }) => (
  <>
    <Header title="Learning" note="What Limpet has taught itself. Every change can be undone." />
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
  const [filter, setFilter] = useState<(typeof FILTERS)[keyof typeof FILTERS]>(
    onlyPending ? FILTERS.Waiting : FILTERS.All,
  );
  return (
    <>
      <Choice label="Show" options={FILTERS} value={filter} onChoose={setFilter} />
      <div class="timeline">
        <List
          pages={usePages("journey", filter)}
          empty={
            filter === FILTERS.Waiting
              ? "Nothing waits for your approval."
              : "No such changes yet. Ask Limpet to remember something, and it appears here."
          }
        >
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
          {sessionId && <a href={link("sessions", sessionId, atMs)}>Session</a>}
          {status === "applied" && <Button label="Undo" onPress={decide("undo")} />}
          {status === "pending" && <Button label="Approve" look="primary" onPress={decide("approve")} />}
          {status === "pending" && <Button label="Reject" onPress={decide("reject")} />}
        </div>
      </Row>
      <Fold summary="Diff" startsOpen={status === "pending"}>
        <Edits id={id} />
      </Fold>
    </article>
  );
}

const Edits = (change: { id: number }) => (
  <Loaded query={useQuery("diff", change)}>{(text) => <Diff text={text} />}</Loaded>
);
