import { outsideText } from "../../access/reach.ts";
import { pageFor } from "../../agent/pages.ts";
import type { Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { sha256 } from "../../base/files.ts";
import { counted } from "../../base/text.ts";
import { safeName } from "../../gateway/attachments.ts";
import type { FileToSend } from "../../store/outbox.ts";
import { compose, keepIn, type Letter, send } from "./compose.ts";
import type { Input } from "./input.ts";
import { fetchMail, search, textOfMail } from "./mailbox.ts";
import { withMailbox } from "./servers.ts";
import { accountOf } from "./settings.ts";

export function mailActions(app: App, input: Input, run: Run) {
  const { config, secrets } = app.settings;
  const account = accountOf(config);
  const timezone = app.people.readers.zoneAt(run.origin);
  const { id = "" } = input;
  const fence = (text: string): string => outsideText("mail", text);

  const reading = <Result>(work: Parameters<typeof withMailbox<Result>>[2]): Promise<Result> => {
    run.reach.noteRead("mail");
    return withMailbox(account, run.signal, work);
  };

  async function attach(path: string): Promise<FileToSend> {
    const file = await app.extensions.all.find((each) => each.attach)?.attach?.(path, run);
    if (!file) throw new UserError("Files cannot be attached here.");
    return file;
  }

  async function write(): Promise<Letter> {
    const files = await Promise.all((input.files ?? []).map(attach));
    const parent = id ? await reading((client) => fetchMail(client, id, "headers")) : undefined;
    const letter = compose(account, input, files, parent);
    // The question would show it masked, and so not as it goes out.
    const shown = String(letter.shown);
    if (secrets.mask(shown) !== shown) throw new UserError("The mail holds a secret, so it cannot be sent.");
    return letter;
  }

  return {
    write,
    send: (letter: Letter) => send(account, letter, run.signal),
    search: async () => fence(await reading((client) => search(client, input, timezone))),

    async read() {
      const mail = await reading((client) => fetchMail(client, id, "source"));
      const fitsResult = (page: string): boolean => run.fitsResult?.(fence(page)) ?? true;
      const text = secrets.mask(textOfMail(mail, timezone));
      return fence(pageFor({ sharesRoom: run.sharesRoom, fitsResult }, text, input));
    },

    async save() {
      const { attachments } = await reading((client) => fetchMail(client, id, "source"));
      const wanted = [...attachments.entries()].filter(([at]) => !input.attachment || input.attachment === at + 1);
      if (wanted.length === 0) throw new UserError(`This mail has ${counted(attachments.length, "attachment")}.`);
      const paths = [];
      for (const [at, { filename = "attachment", content }] of wanted) {
        // Whatever is read from inbox/ counts as outside text, in later sessions too.
        const path = `inbox/mail-${sha256(id).slice(0, 8)}.${at + 1}-${safeName(filename)}`;
        await app.extensions.saveFile(path, content, run);
        paths.push(path);
      }
      return `Saved, for read_file or a command:\n${fence(paths.join("\n"))}`;
    },

    async draft() {
      const letter = await write();
      const folder = await withMailbox(account, run.signal, (client) => keepIn(client, "Drafts", letter));
      return `Saved in ${folder}, and not sent.`;
    },
  };
}
