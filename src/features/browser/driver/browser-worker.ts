// The child process that drives Chromium. It is inside the sandbox, so Playwright too has no way out but the door.

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { stripVTControlCharacters } from "node:util";
import {
  type Gesture,
  type Interaction,
  isAt,
  type Report,
  type Snapshot,
  type Target,
  type TypedAt,
} from "../protocol.ts";
import { Hidden } from "./hidden.ts";
import { Loan } from "./loan.ts";
import { launch, saveCookies } from "./profile.ts";
import { Tab } from "./tab.ts";

const MOST_TABS = 6;
const ERROR_CHARS = 700;

const report = (message: Report): void => void process.send?.(message);
const hidden = new Hidden();
/** The one that was used last is last. */
const tabs = new Map<string, Tab>();
const loans = new Map<string, Loan>();
const queues = new Map<unknown, Promise<unknown>>();

/** A socket stays in the network where it was made, whoever then accepts on it. */
async function handOverListener(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((sent) => process.send?.({ kind: "door" } satisfies Report, server, {}, sent));
  server.close();
  return port;
}

const started = handOverListener().then(launch);
started.then(
  (context) => context.on("close", () => process.exit()),
  (error) => process.stderr.write(explain(error), () => process.exit(1)),
);

function tabOf(name: string): Tab {
  const tab = tabs.get(name) ?? new Tab(hidden);
  tabs.delete(name);
  tabs.set(name, tab);
  return tab;
}

async function openTab(name: string): Promise<Tab> {
  const tab = tabOf(name);
  const spare = [...tabs.keys()].filter((each) => !loans.has(each)).slice(0, -MOST_TABS);
  await Promise.all(spare.map(orders.drop));
  if (!tab.isOpen) await tab.adopt(await (await started).newPage());
  return tab;
}

async function snapshotAfter(name: string, work: (tab: Tab) => Promise<void>): Promise<Snapshot> {
  const tab = tabOf(name);
  await work(tab);
  return tab.snapshot();
}

const orders = {
  /** What was typed in an earlier browser is hidden once its site is visited. A town or a year would blot out others. */
  async recall(typedAt: TypedAt): Promise<void> {
    (await started).on("request", (request) => {
      if (!request.isNavigationRequest()) return;
      const url = new URL(request.url());
      for (const [site, texts] of typedAt) if (isAt(url, site)) for (const text of texts) hidden.addTyped(text);
    });
  },
  async open(name: string, url: string, isConfined: boolean): Promise<Snapshot> {
    await openTab(name);
    return snapshotAfter(name, (tab) => tab.open(url, isConfined));
  },
  read: (name: string) => tabOf(name).snapshot(),
  address: (name: string) => tabOf(name).page.url(),
  back: (name: string) => snapshotAfter(name, (tab) => tab.back()),
  scroll: (name: string, ref: string, isUp: boolean) => snapshotAfter(name, (tab) => tab.scroll(ref, isUp)),
  locate: (name: string, ref: string) => tabOf(name).locate(ref),
  act(name: string, ref: string, approved: Target, interaction: Interaction, confirms: boolean): Promise<Snapshot> {
    const tab = Object.assign(tabOf(name), { confirms });
    return snapshotAfter(name, () => tab.act(ref, approved, interaction)).finally(() => {
      tab.confirms = false;
    });
  },
  screenshot: (name: string) => tabOf(name).screenshot(),
  async drop(name: string): Promise<void> {
    const tab = tabs.get(name);
    tabs.delete(name);
    await tab?.close();
  },
  async lend(name: string): Promise<void> {
    loans.set(name, new Loan(await openTab(name), hidden, report));
  },
  gesture: (name: string, gesture: Gesture) => loans.get(name)?.follow(gesture),
  async takeBack(name: string, closes: boolean): Promise<void> {
    const loan = loans.get(name);
    loans.delete(name);
    await loan?.end();
    if (closes) await orders.drop(name);
  },
  async quit(): Promise<void> {
    await saveCookies(await started);
    await (await started).close();
  },
};

export type Orders = typeof orders;
type Order = { id: number; name: keyof Orders; args: unknown[] };

/** Playwright's errors end in a long log. What stood in the way, or stopped Chromium, is worth keeping. */
function explain(error: unknown): string {
  const [first = "", ...log] = stripVTControlCharacters(error instanceof Error ? error.message : `${error}`).split(
    "\n",
  );
  const cause = log.findLast((line) => /intercepts|element is not|did not find|FATAL|error while/.test(line)) ?? "";
  return hidden
    .mask(`${first.replace(/^\w+\.\w+: /, "")} ${cause.replace(/<.*>/, "another element").trim()}`)
    .slice(0, ERROR_CHARS);
}

async function obey({ id, name, args }: Order): Promise<void> {
  // The process ends with the reason if Chromium does not start.
  const context = await started.catch(() => undefined);
  if (!context) return;
  try {
    const value = await (orders[name] as (...given: unknown[]) => unknown)(...args);
    if (name !== "gesture" && name !== "quit") await saveCookies(context);
    report({ kind: "answer", id, value });
  } catch (error) {
    report({ kind: "answer", id, error: explain(error) });
  }
}

process.on("message", (order: Order) => {
  const [tab] = order.args;
  // Dropping a tab is how whatever waits in it is cut short.
  const before = order.name === "drop" ? undefined : queues.get(tab);
  queues.set(
    tab,
    Promise.resolve(before).then(() => obey(order)),
  );
});
process.on("disconnect", () => process.exit());
// A page may close under anything that listens to it.
process.on("unhandledRejection", () => {});
