import { useState } from "preact/hooks";
import { counted } from "../../../../base/text.ts";
import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { fromNow } from "../format.ts";
import { Badge, Button, Card, Fold, List, Loaded, Row, SearchForm } from "../kit.tsx";

export function Skills() {
  const [text, setText] = useState("");
  const pages = usePages("skills", { text });
  const { count, broken = [] } = pages.data?.[0] ?? {};
  return (
    <>
      <SearchForm label="Search skills" text={text} onSearch={setText} />
      <Card
        title={count === undefined ? "Skills" : counted(count, "skill")}
        aside={<span class="note">Changes to a locked skill wait for your approval</span>}
      >
        {broken.map(({ folder, problem }) => (
          <Row title={folder} note={problem}>
            <Badge word="failed" />
          </Row>
        ))}
        <List pages={pages} empty="No skill matches. Try part of one word.">
          {(skill) => <Skill key={skill.name} {...skill} />}
        </List>
      </Card>
      <p class="note">
        Limpet writes a skill when it has worked out a procedure. <code>limpet skills install</code> adds others.
      </p>
    </>
  );
}

function Skill({ name, description, marks, locked, uses, rating, lastUsedMs }: Output<"skills">["items"][0]) {
  const use = lastUsedMs ? `${counted(uses, "use")}, last ${fromNow(lastUsedMs)}` : "Not used yet";
  const toggle = () => act(call("lockSkill", { name, locked: !locked }), locked ? "Unlocked." : "Locked.");
  return (
    <article>
      <Row title={[name, ...marks.split(", ").map((word) => <Badge word={word} />)]} note={description}>
        <div class="actions">
          <span class="note">{rating === null ? use : `★ ${rating.toFixed(1)} · ${use}`}</span>
          <Button label={locked ? "Unlock" : "Lock"} onPress={toggle} />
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
