import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import {
  type Attachment,
  type Button,
  type Channel,
  ChannelError,
  type Chunk,
  type Finding,
  type MessageKind,
  type Outgoing,
  type OutgoingFile,
  type Place,
} from "../../channels/contract.ts";
import type { Outcome, RunEvent } from "../agent/run.ts";
import { DAY_MS } from "../base/duration.ts";
import { say } from "./messages.ts";

export type Activity = Exclude<RunEvent, { kind: "text" }>;

/** What a terminal or a dashboard is told. */
export type ChatEvent =
  /** A new message, or new text for the one with this id. */
  | {
      type: "message";
      id: string;
      kind: MessageKind;
      markdown: string;
      replyTo?: string;
      buttons?: Button[];
      draft?: boolean;
    }
  | { type: "removed"; id: string }
  | { type: "file"; id: string; name: string; kind: Attachment["kind"]; base64: string }
  | { type: "activity"; activity: Activity }
  /** The message that the client sent as `id` has had all its answer. */
  | { type: "done"; id: string; end: Outcome["end"] };

export type ChatClient = (event: ChatEvent) => void;

/** A channel whose far end is a client on this machine. Clients render Markdown themselves. */
export class LocalChannel implements Channel {
  private readonly clients = new Set<ChatClient>();
  /** What the running turn does while it writes nothing, for a client that joins late. */
  activity?: Activity;

  constructor(private readonly name: string) {}

  get clientCount(): number {
    return this.clients.size;
  }

  /** Returns how to leave. */
  join(client: ChatClient): () => void {
    this.clients.add(client);
    return () => this.clients.delete(client);
  }

  tell(event: ChatEvent): void {
    for (const client of this.clients) client(event);
  }

  async listen(signal: AbortSignal): Promise<void> {
    await once(signal, "abort");
  }

  render(markdown: string): Chunk[] {
    return markdown.trim() ? [{ markup: markdown, plain: markdown }] : [];
  }

  async send(place: Place, message: Outgoing): Promise<string> {
    const id = randomUUID();
    await this.edit(place, id, message);
    return id;
  }

  async edit(_: Place, id: string, { kind, chunk, replyTo, buttons, draft }: Outgoing): Promise<void> {
    this.deliver({ type: "message", id, kind, markdown: chunk.markup, replyTo, buttons, draft });
  }

  async remove(_: Place, id: string): Promise<void> {
    this.tell({ type: "removed", id });
  }

  async sendFile(_: Place, { name, kind, data, key }: OutgoingFile): Promise<string> {
    this.deliver({ type: "file", id: key, name, kind, base64: data.toString("base64") });
    return key;
  }

  /** `ref` is a path on this machine, which only an owner's client can give. */
  async download({ ref }: Attachment): Promise<AsyncIterable<Uint8Array>> {
    return createReadStream(ref);
  }

  async check(): Promise<Finding[]> {
    return [];
  }

  gapMs(): number {
    return 80;
  }

  private deliver(event: ChatEvent): void {
    // The wait ends early when a client joins.
    if (this.clients.size === 0) throw new ChannelError("transient", say.nobodyThere({ channel: this.name }), DAY_MS);
    this.tell(event);
  }
}
