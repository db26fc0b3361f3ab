// The end of a sign-in in a browser: it comes back to a loopback port, or its last address is pasted.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { UserError } from "./errors.ts";
import { asDuration, defineMessages, type Message } from "./messages.ts";

const WAIT_MS = 10 * 60_000;

const say = defineMessages("redirect", {
  backToTerminal: "You can go back to the terminal.",
  otherLogin: "This is not the awaited login.",
  notTheAddress: "That is not the address that this login ends on. Paste all of it, from http://127.0.0.1 on.",
  overdue: "no answer came within {time}",
});

export interface Person {
  /** Asks them to open the page on which they grant access. */
  show(page: URL): void;
  /** Where they paste the address that the browser ends on, if it runs on another machine. */
  input: Readable;
  warn?(problem: Message): void;
}

/** `work` gets the listener's origin, and the query of the first address that `isAwaited`. Port 0 is any free one. */
export async function withRedirect<Result>(
  { person, port, isAwaited }: { person: Person; port: number; isAwaited(address: URL): boolean },
  work: (origin: string, answer: Promise<URLSearchParams>) => Promise<Result>,
): Promise<Result> {
  const answers = new EventEmitter();
  const accept = (text: string): boolean => {
    const address = URL.parse(text.trim(), "http://127.0.0.1");
    return address !== null && isAwaited(address) && answers.emit("answer", address.searchParams);
  };
  const listener = createServer((request, response) => {
    response.writeHead(accept(request.url ?? "") ? 200 : 400, { "content-type": "text/plain; charset=utf-8" });
    response.end(String(response.statusCode === 200 ? say.backToTerminal() : say.otherLogin()));
  });
  await once(listener.listen(port, "127.0.0.1"), "listening");
  const answer = once(answers, "answer", { signal: AbortSignal.timeout(WAIT_MS) }).then(
    ([query]) => query as URLSearchParams,
    () => Promise.reject(new UserError(say.overdue({ time: asDuration(WAIT_MS) }))),
  );
  // The work may fail before it waits for this.
  answer.catch(() => {});
  const pasted = createInterface(person.input).on("line", (line) => {
    if (line.trim() && !accept(line)) person.warn?.(say.notTheAddress());
  });
  try {
    return await work(`http://127.0.0.1:${(listener.address() as AddressInfo).port}`, answer);
  } finally {
    pasted.close();
    listener.close().closeAllConnections();
  }
}
