import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../../base/errors.ts";
import { call, type Output } from "../api.ts";
import { toast, usePages, useQuery } from "../data.ts";
import { link } from "../format.ts";
import { Button, Card, Empty, Field, Fold, Header, List, Loaded, Problem, Row, submitted } from "../kit.tsx";
import { Diff } from "../markdown.tsx";
import { say } from "../messages.ts";
import { kept, useShared } from "../shared.ts";
import { Change } from "./learning.tsx";

type Setting = Output<"settings">[0];
type Plan = Output<"planSetting"> & { value?: string };

const filter = kept("settings filter", "");

export function Settings({ path: [key] }: { path: string[] }) {
  const query = useQuery("settings", {});
  return (
    <>
      <Header title={key ?? say.settings()} note={say.settingsNote()}>
        {key && <a href={link("settings")}>{say.allSettings()}</a>}
      </Header>
      <Loaded query={query}>
        {(all) => (key ? <Editor name={key} {...all.find((each) => each.key === key)} /> : <AllSettings all={all} />)}
      </Loaded>
    </>
  );
}

const SettingRow = ({ name, text, isSecret, isSet }: Partial<Setting> & { name: string }) => (
  <Row title={name} note={isSecret && isSet ? say.hiddenValue() : text || say.notSet()} href={link("settings", name)}>
    {!isSet && text && <span class="note">{say.byDefault()}</span>}
  </Row>
);

const sectionOf = ({ key }: Setting) => (key.includes(".") ? key.split(".")[0] : say.general());
const rowsOf = (settings: Setting[]) => settings.map((each) => <SettingRow name={each.key} {...each} />);

function AllSettings({ all }: { all: Setting[] }) {
  const typed = useShared(filter).trim();
  const shown = all.filter(({ key, isSet }) => (typed ? key.toLowerCase().includes(typed.toLowerCase()) : isSet));
  // Such as an entry that a mapping does not have yet.
  const isNewKey = /\.[^.]+$/.test(typed) && shown.length === 0;
  return (
    <>
      <input
        type="search"
        aria-label={say.findSetting()}
        placeholder={say.findSetting()}
        value={filter.value}
        onInput={({ currentTarget }) => filter.set(currentTarget.value)}
      />
      <div class="columns">
        <div class="stack">
          <Card title={typed ? say.matchingSettings() : say.yourSettings()}>
            {rowsOf(shown)}
            {isNewKey ? <SettingRow name={typed} /> : shown.length === 0 && <Empty>{say.none()}</Empty>}
          </Card>
          {!typed && (
            <Card title={say.allSettings()}>
              {[...new Set(all.map(sectionOf))].map((name) => (
                <Fold summary={<strong>{name}</strong>}>{rowsOf(all.filter((each) => sectionOf(each) === name))}</Fold>
              ))}
            </Card>
          )}
        </div>
        <Card title={say.settingChanges()}>
          <List pages={usePages("journey", { kind: "settings" })} empty={say.none()}>
            {(change) => <Change key={change.id} {...change} />}
          </List>
        </Card>
      </div>
    </>
  );
}

function Editor({ name, text = "", isSecret, isSet }: Partial<Setting> & { name: string }) {
  // A secret stays out of the browser's storage.
  const [secret, setSecret] = useState("");
  const draft = kept<string | null>(`setting ${name}`, null);
  const typed = useShared(draft) ?? text;
  const [plan, setPlan] = useState<Plan>();
  const [problem, setProblem] = useState<string>();
  const review = useRef<HTMLDivElement>(null);
  useEffect(() => (plan ? review.current?.focus() : undefined), [plan]);

  function show(next?: Plan, error?: unknown): void {
    setPlan(next);
    setProblem(error ? messageOf(error) : undefined);
  }
  const check = (value?: string) =>
    call("planSetting", { key: name, value }).then(
      (planned) => show({ ...planned, value }),
      (error) => show(undefined, error),
    );
  function edit({ currentTarget: { value } }: { currentTarget: { value: string } }): void {
    if (isSecret) setSecret(value);
    else draft.set(value);
    show();
  }
  function leave(): void {
    draft.set(null);
    location.assign(link("settings"));
  }
  async function apply({ value, version }: Plan): Promise<void> {
    try {
      toast.set({ text: await call("changeSetting", { key: name, value, version }) });
      leave();
    } catch (error) {
      show(undefined, error);
    }
  }

  return (
    <form class="card form" onSubmit={submitted(({ value = "" }) => check(value))}>
      <Field label={say.secretValue()} hint={isSecret ? say.secretSettingHint() : say.settingHint()}>
        {isSecret ? (
          <input name="value" type="password" autocomplete="new-password" required value={secret} onInput={edit} />
        ) : (
          <textarea name="value" autocapitalize="off" spellcheck={false} value={typed} onInput={edit} />
        )}
      </Field>
      <div class="actions">
        <button type="submit" class={plan ? "" : "primary"}>
          {say.checkChange()}
        </button>
        {isSet && <Button label={say.resetSetting()} onPress={() => check()} />}
        <Button label={say.cancel()} onPress={leave} />
      </div>
      {problem && <Problem>{problem}</Problem>}
      {plan && (
        <div class="stack" ref={review} tabIndex={-1}>
          <h2>{plan.summary}</h2>
          <Diff text={plan.shown.trimEnd()} />
          <div class="actions">
            <Button label={say.applyChange()} look="primary" onPress={() => apply(plan)} />
            {plan.isTried && <span class="note">{say.isTriedFirst()}</span>}
          </div>
        </div>
      )}
    </form>
  );
}
