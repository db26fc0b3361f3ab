import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { dotted, link } from "../format.ts";
import { Badge, Button, Choice, Fold, Header, List, Loaded, named, Row, When } from "../kit.tsx";
import { Diff } from "../markdown.tsx";
import { say } from "../messages.ts";
import { Memory } from "./memory.tsx";
import { Skills } from "./skills.tsx";

const TABS = { journey: say.journey(), memory: say.memory(), skills: say.skills() };
/** By their labels, as they stand in the address. */
const FILTERS = {
  [say.all()]: "all",
  [say.waiting()]: "pending",
  [say.memory()]: "memory",
  [say.skills()]: "skill",
  [say.jobs()]: "job",
  [say.settings()]: "settings",
};
const DONE = { approve: say.approved(), reject: say.rejected(), undo: say.undone(), redo: say.redone() };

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
    {tab === "memory" ? <Memory audience={filter} /> : tab === "skills" ? <Skills /> : <Journey filter={filter} />}
  </>
);

function Journey({ filter = "all" }: { filter?: string }) {
  const isWaiting = filter === "pending";
  const pages = usePages("journey", isWaiting ? { status: filter } : filter === "all" ? {} : { kind: filter });
  return (
    <>
      <Choice
        label={say.show()}
        options={FILTERS}
        value={filter}
        onChoose={(chosen) => location.replace(link("learning", "journey", chosen))}
      />
      <div class="timeline">
        <List pages={pages} empty={isWaiting ? say.noneWaiting() : say.noChanges()}>
          {(change) => <Change key={change.id} {...change} />}
        </List>
      </div>
    </>
  );
}

export function Change(change: Output<"journey">["items"][0]) {
  const { id, kind, subject, summary, reason, heldFor, status, audience, sessionId, atMs } = change;
  async function carryOut(verb: keyof typeof DONE, isAgreed?: boolean): Promise<string | undefined> {
    const { question } = await call("decide", { id, verb, isAgreed });
    if (!question) return `${DONE[verb]} ${summary}`;
    return confirm(question) ? carryOut(verb, true) : undefined;
  }
  const decide = (verb: keyof typeof DONE) => () => act(carryOut(verb));
  const about = dotted(named(kind), subject, audience !== "private" && audience, reason);
  return (
    <article class={status}>
      <Row
        title={[summary, status !== "applied" && <Badge word={status} />]}
        note={[
          <When atMs={atMs} />,
          ` · ${about}`,
          status === "pending" && heldFor && <strong>{` · ${say.heldFor({ cause: heldFor })}`}</strong>,
        ]}
      >
        <div class="actions">
          {sessionId && <a href={link("sessions", sessionId, atMs)}>{say.session()}</a>}
          {status === "applied" && <Button label={say.undo()} onPress={decide("undo")} />}
          {status === "undone" && <Button label={say.redo()} onPress={decide("redo")} />}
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
