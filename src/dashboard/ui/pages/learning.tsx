import { useState } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { counted, fromNow, link } from "../format.ts";
import { Badge, Button, Card, Choice, Fold, Header, List, Loaded, Row, When } from "../kit.tsx";
import { Memory } from "./memory.tsx";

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
          empty="No such changes yet. Ask Limpet to remember something, and it appears here."
        >
          {(change) => <Change key={change.id} {...change} />}
        </List>
      </div>
    </>
  );
}

function Change({
  id,
  kind,
  subject,
  summary,
  reason,
  status,
  audience,
  sessionId,
  atMs,
}: Output<"journey">["items"][0]) {
  const decide = (verb: keyof typeof DONE) => () => act(call("decide", { id, verb }), DONE[verb]);
  const about = [kind, subject, audience !== "private" && audience, reason].filter(Boolean).join(" · ");
  return (
    <article class={status}>
      <Row title={summary} note={about}>
        <div class="actions">
          {status !== "applied" && <Badge word={status} />}
          <When atMs={atMs} />
          {sessionId && <a href={link("sessions", sessionId, atMs)}>Session</a>}
          {status === "applied" && <Button label="Undo" onPress={decide("undo")} />}
          {status === "pending" && <Button label="Approve" look="primary" onPress={decide("approve")} />}
          {status === "pending" && <Button label="Reject" onPress={decide("reject")} />}
        </div>
      </Row>
      <Fold summary="Diff" startsOpen={status === "pending"}>
        <Diff id={id} />
      </Fold>
    </article>
  );
}

const LINE_LOOKS: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

const Diff = ({ id }: { id: number }) => (
  <Loaded query={useQuery("diff", { id })}>
    {(diff) => (
      <pre class="diff">
        {diff.split("\n").map((line) => (
          <div class={/^(---|\+\+\+) /.test(line) ? "muted" : LINE_LOOKS[line.charAt(0)]}>{line}</div>
        ))}
      </pre>
    )}
  </Loaded>
);

const Skills = () => (
  <Loaded query={useQuery("skills", {})}>
    {({ items, broken }) => (
      <Card>
        {broken.map(({ folder, problem }) => (
          <Row title={folder} note={problem}>
            <Badge word="failed" />
          </Row>
        ))}
        {items.map((skill) => (
          <Skill key={skill.name} {...skill} />
        ))}
        <p class="empty">
          Limpet writes a skill when it has worked out a procedure. <code>limpet skills install</code> adds others.
        </p>
      </Card>
    )}
  </Loaded>
);

function Skill({
  name,
  description,
  source,
  learned,
  locked,
  needs,
  uses,
  rating,
  lastUsedMs,
}: Output<"skills">["items"][0]) {
  const use = lastUsedMs ? `${counted(uses, "use")}, last ${fromNow(lastUsedMs)}` : "Not used yet";
  const marks = [learned ? "learned" : source, ...(locked ? ["locked"] : []), ...needs.map((need) => `needs ${need}`)];
  const done = locked ? `Unlocked ${name}.` : `Locked ${name}: changes to it now wait for your approval.`;
  return (
    <article>
      <Row title={[name, ...marks.map((word) => <Badge word={word} />)]} note={description}>
        <div class="actions">
          <span class="note">{rating === null ? use : `★ ${rating.toFixed(1)} · ${use}`}</span>
          <Button
            label={locked ? "Unlock" : "Lock"}
            onPress={() => act(call("lockSkill", { name, locked: !locked }), done)}
          />
        </div>
      </Row>
      <Fold summary="SKILL.md">
        <SkillText name={name} />
      </Fold>
    </article>
  );
}

const SkillText = (skill: { name: string }) => (
  <Loaded query={useQuery("skillText", skill)}>{(text) => <pre>{text}</pre>}</Loaded>
);
