import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { dotted, fromNow, link } from "../format.ts";
import { Badge, Button, Card, Fold, List, Loaded, Row, SearchForm, withCode } from "../kit.tsx";
import { say } from "../messages.ts";
import { kept, useShared } from "../shared.ts";

const lastSearch = kept("skill search", "");

export function Skills() {
  const text = useShared(lastSearch);
  const pages = usePages("skills", { text });
  const { count, broken = [] } = pages.data?.[0] ?? {};
  return (
    <>
      <SearchForm label={say.searchSkills()} text={text} onSearch={(text) => lastSearch.set(text)} />
      <Card
        title={count === undefined ? say.skills() : say.skillCount({ count })}
        aside={<span class="note">{say.lockNote()}</span>}
      >
        {broken.map(({ folder, problem }) => (
          <Row title={folder} note={problem}>
            <Badge word="failed" />
          </Row>
        ))}
        <List pages={pages} empty={say.noSkills()}>
          {(skill) => <Skill key={skill.name} {...skill} />}
        </List>
      </Card>
      <p class="actions">
        <a href={link("learning", "journey", "pending")}>{say.waiting()}</a>
        <a href={link("learning", "journey", "skill")}>{say.skillHistory()}</a>
      </p>
      <p class="note">{withCode(say.skillsNote())}</p>
    </>
  );
}

function Skill(skill: Output<"skills">["items"][0]) {
  const { name, description, source, learned, locked, needs, uses, rating, lastUsedMs } = skill;
  const marks = [
    learned ? "learned" : source,
    ...(locked ? ["locked"] : []),
    ...needs.map((need) => say.needs({ need })),
  ];
  const use = lastUsedMs ? say.uses({ count: uses, when: fromNow(lastUsedMs) }) : say.notUsedYet();
  const toggle = () => act(call("lockSkill", { name, locked: !locked }), locked ? say.unlocked() : say.locked());
  return (
    <article>
      <Row title={[name, ...marks.map((word) => <Badge word={word} />)]} note={description}>
        <Button label={locked ? say.unlock() : say.lock()} onPress={toggle} />
      </Row>
      <Fold summary={dotted("SKILL.md", rating !== null && `★ ${rating.toFixed(1)}`, use)}>
        <SkillText name={name} />
      </Fold>
    </article>
  );
}

const SkillText = (skill: { name: string }) => (
  <Loaded query={useQuery("skillText", skill)}>{(text) => <pre>{text}</pre>}</Loaded>
);
