import { call } from "../api.ts";
import { act, useQuery } from "../data.ts";
import { Card, Empty, Field, Header, Loaded, Row, submitted } from "../kit.tsx";
import { say } from "../messages.ts";

const save = submitted(async ({ name = "", value = "", hosts = "" }, form) => {
  if (await act(call("saveSecret", { name, value, hosts: hosts.match(/[^\s,]+/g) ?? [] }))) form.reset();
});

export function Secrets() {
  return (
    <>
      <Header title={say.secrets()} note={say.secretsNote()} />
      <form class="card form" onSubmit={save}>
        <div class="columns">
          <Field label={say.name()} hint={say.secretNameHint()}>
            <input name="name" autocomplete="off" spellcheck={false} required />
          </Field>
          <Field label={say.secretValue()} hint={say.secretValueHint()}>
            <input name="value" type="password" autocomplete="new-password" required />
          </Field>
        </div>
        <Field label={say.secretHosts()} hint={say.secretHostsHint()}>
          <input name="hosts" autocomplete="off" spellcheck={false} />
        </Field>
        <div class="actions">
          <button type="submit" class="primary">
            {say.save()}
          </button>
        </div>
      </form>
      <Card>
        <Loaded query={useQuery("secrets", {})}>
          {(secrets) =>
            secrets.length === 0 ? (
              <Empty>{say.noSecrets()}</Empty>
            ) : (
              secrets.map(({ name, hosts, isSet, isSeen }) => (
                <Row key={name} title={name} note={hosts.join(", ") || (isSeen && say.secretIsSeen())}>
                  {!isSet && <span class="note">{say.secretIsUnset()}</span>}
                </Row>
              ))
            )
          }
        </Loaded>
      </Card>
    </>
  );
}
