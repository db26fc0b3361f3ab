// What the model does with its session's tab, and which of that needs a yes.

import { addAbortListener } from "node:events";
import { basename } from "node:path";
import { unescape as decode } from "node:querystring";
import { refusePrivateLiteral } from "../../access/addresses.ts";
import { hostsIn } from "../../access/reach.ts";
import { pageFor } from "../../agent/pages.ts";
import type { ApprovalRequest, Run, ToolResult } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { joined } from "../../base/messages.ts";
import { keepEnd, shorten } from "../../base/text.ts";
import { safeName } from "../../gateway/attachments.ts";
import type { Sandbox } from "../shell/sandbox.ts";
import { MOST_REDIRECTS, webUrl } from "../web/download.ts";
import type { Browser } from "./browser.ts";
import type { Input } from "./input.ts";
import { say } from "./messages.ts";
import type { File, Interaction, Snapshot, Target } from "./protocol.ts";
import type { Takeover } from "./takeover.ts";

/** Every action returns a part, so it is kept to about 5,000 tokens. */
const PART_CHARS = 16_000;
const WRITTEN_CHARS = 100_000;
const SHOWN_CHARS = 500;

/** A session's use of its tab. */
interface Visit {
  /** Calls of one step take turns. */
  queue: Promise<unknown>;
  /** The latest page, whose parts `offset` reads. */
  text: string;
  /** What the model typed, or made up in an address. A page that echoes it did not give it. */
  written: string;
}

export class Actions {
  private readonly visits = new Map<string, Visit>();

  constructor(
    private readonly app: App,
    private readonly browser: Browser,
    private readonly takeover: Takeover,
    private readonly sandbox: Sandbox,
  ) {
    browser.on("ended", () => this.visits.clear());
  }

  /** Throws for an address that no yes would open. */
  approvalToOpen(address: string, { reach }: Run): ApprovalRequest | undefined {
    const url = webUrl(address);
    refusePrivateLiteral(url, reach.privateHosts);
    if (reach.isHarmless(url)) return undefined;
    // An address that the model made up may be an action, as in /cart/empty.
    const { logins } = this.browser;
    return logins.siteOf(url) ? logins.approvalToAct(url, say.open({ address: url.href })) : reach.approvalToOpen(url);
  }

  perform(input: Input, run: Run): Promise<string | ToolResult> {
    const visit = this.visits.get(run.sessionId) ?? { queue: Promise.resolve(), text: "", written: "" };
    this.visits.set(run.sessionId, visit);
    const result = visit.queue.then(() => this.performNow(input, run, visit));
    visit.queue = result.catch(() => {});
    return result;
  }

  private async performNow(input: Input, run: Run, visit: Visit): Promise<string | ToolResult> {
    const { browser, takeover } = this;
    const { action, url = "", offset, text = "" } = input;
    const tab = run.sessionId;
    run.signal.throwIfAborted();
    if (takeover.holds(tab)) throw new UserError(say.taken());
    if (action !== "open" && !browser.isRunning) throw new UserError("No page is open. Open one first.");
    const release = browser.hold();
    // Otherwise a click that waits for its element could land after /stop.
    const stopping = addAbortListener(run.signal, () => {
      if (browser.isRunning) browser.order("drop", tab).catch(() => {});
    });
    try {
      if (action === "open") return await this.show(await this.open(webUrl(url), run, visit), run, visit);
      run.reach.noteRead("web");
      if (action === "read" && offset && visit.text) return pageFor(run, visit.text, { offset, length: PART_CHARS });
      if (action === "read") return await this.show(await browser.order("read", tab), run, visit, text);
      if (action === "takeover") return await this.handOver(text, run);
      if (action === "screenshot") {
        const data = Buffer.from(await browser.order("screenshot", tab));
        return { text: "The part of the page that is in view.", images: [{ data, mime: "image/jpeg" }] };
      }
      return await this.show(await this.interact(input, run, visit), run, visit);
    } finally {
      stopping[Symbol.dispose]();
      release();
    }
  }

  /** A named host may pass on whatever the model wrote in the address, so such a page is confined to it. */
  private async open(start: URL, run: Run, visit: Visit): Promise<Snapshot> {
    const { browser } = this;
    const isHarmless = run.reach.isHarmless(start);
    if (!isHarmless) noteWritten(visit, decode(start.pathname + start.search + start.hash));
    run.reach.noteRead("web");
    for (let [url, redirects] = [start, 0]; redirects <= MOST_REDIRECTS; redirects++) {
      const snapshot = await browser.visiting(url, () => browser.order("open", run.sessionId, url.href, !isHarmless));
      run.reach.noteReached(url);
      if (!snapshot.stoppedAt) return snapshot;
      url = webUrl(snapshot.stoppedAt);
      await ask(run, this.approvalToOpen(url.href, run));
    }
    throw new UserError(`The page redirects more than ${MOST_REDIRECTS} times.`);
  }

  private async interact(input: Input, run: Run, visit: Visit): Promise<Snapshot> {
    const { browser } = this;
    const tab = run.sessionId;
    const ref = input.ref?.replace(/^\[?(ref=)?|\]$/g, "") ?? "";
    if (input.action === "back") return browser.order("back", tab);
    if (input.action === "scroll") return browser.order("scroll", tab, ref, input.direction === "up");
    const target = await browser.order("locate", tab, ref);
    const interaction = await this.interactionOf(input, run);
    await this.askToInteract(interaction.action, input, target, run, visit);
    if (interaction.action === "type") noteWritten(visit, interaction.text);
    const snapshot = await browser.order("act", tab, ref, target, interaction, input.confirm === true);
    // A question now would come between the password and its button.
    const site = interaction.action === "type" && target.isPassword && new URL(target.frameUrl);
    if (site) {
      browser.logins.add([site.hostname]);
      run.reach.noteApproved(`login ${browser.logins.siteOf(site)}`);
    }
    return snapshot;
  }

  private async interactionOf(input: Input, run: Run): Promise<Interaction> {
    const { action, text = "", submit, options = [], key = "", files = [] } = input;
    if (action === "type") return { action, text, submit };
    if (action === "pick") return { action, options };
    if (action === "press") return { action, key };
    if (action !== "upload") return { action: "click" };
    const read = async (path: string) => ({ name: basename(path), data: await this.sandbox.readFile(path, run) });
    return { action, files: await Promise.all(files.map(read)) };
  }

  /** Gets each yes that acting on `target` needs. A page's scripts see what is typed at once, unsent or not. */
  private async askToInteract(action: Interaction["action"], input: Input, target: Target, run: Run, visit: Visit) {
    const { text, files, options, key } = input;
    const { logins } = this.browser;
    const sends = action === "type" || action === "upload";
    const given = action === "type" ? text : ((action === "upload" ? files : options)?.join(", ") ?? key);
    const what = say[action]({ element: shorten(target.line, SHOWN_CHARS), given: shorten(given ?? "", SHOWN_CHARS) });
    for (const address of new Set([target.pageUrl, target.frameUrl])) {
      const url = webUrl(address);
      const shown = joined([what, url.origin + url.pathname]);
      if (logins.siteOf(url)) await ask(run, logins.approvalToAct(url, shown));
      else if (sends && address === target.frameUrl) await ask(run, run.reach.approvalForHost(url, shown));
    }
    // The page may have made a link of what the model wrote.
    const link = URL.parse(target.href ?? "");
    if (link && hostsIn(link.origin).some((host) => hostsIn(visit.written).includes(host)))
      await ask(run, run.reach.approvalToOpen(link));
  }

  private async handOver(reason: string, run: Run): Promise<string> {
    const { app, browser, takeover } = this;
    const url = webUrl(await browser.order("address", run.sessionId));
    await takeover.request(shorten(app.settings.secrets.mask(reason), SHOWN_CHARS), url, run);
    const next =
      run.kind === "chat" ? "When they hand back you get a new one: then read the page." : "Say what is left to do.";
    return `The owner has been asked to take over in the dashboard. End your turn. ${next}`;
  }

  private async show(snapshot: Snapshot, run: Run, visit: Visit, wanted = ""): Promise<string> {
    const saved = await Promise.all(snapshot.downloads.map((file, index) => this.save(file, index, run)));
    const stopped = snapshot.stoppedAt
      ? [`The page tried to go to ${snapshot.stoppedAt}. Open that if it is needed.`]
      : [];
    const notes = [...snapshot.notes, ...stopped, ...saved].map((note) => `[${note}]`);
    const whole = this.app.settings.secrets.mask(snapshot.text);
    run.reach.noteAddresses(whole, visit.written);
    visit.text = [...notes, wanted ? linesWith(wanted, whole) : whole].join("\n");
    return pageFor(run, visit.text, { length: PART_CHARS });
  }

  /** What lies in `inbox/` is outside text in later sessions too. */
  private async save({ name, data }: File, index: number, run: Run): Promise<string> {
    const path = `inbox/downloads/${(Date.now() + index).toString(36)}-${safeName(name)}`;
    await this.sandbox.writeFile(path, Buffer.from(data), run);
    return `Downloaded to ${path}, ${data.length} bytes`;
  }
}

const ask = async (run: Run, request: ApprovalRequest | undefined): Promise<void> => request && run.ask(request);

function noteWritten(visit: Visit, text: string): void {
  visit.written = keepEnd(`${visit.written}\n${text}`, WRITTEN_CHARS);
}

/** With two lines either side, where a row's price or button usually is. */
function linesWith(wanted: string, page: string): string {
  const lines = page.split("\n");
  const hits = lines.map((line) => line.toLowerCase().includes(wanted.toLowerCase()));
  const near = lines.filter((_, index) => hits.slice(Math.max(0, index - 2), index + 3).includes(true));
  return near.join("\n") || `No line of the page has "${wanted}".`;
}
