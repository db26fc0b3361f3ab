import { EventEmitter } from "node:events";
import { UserError } from "../base/errors.ts";
import { fromStored, type Message, type Text, toStored } from "../base/messages.ts";
import type { Database } from "./database.ts";
import { type Edit, editFiles, reversed } from "./journey-edits.ts";
import { say } from "./messages.ts";
import type { Audience } from "./origin.ts";

export { diffOf, type Edit } from "./journey-edits.ts";

export const CHANGE_STATUSES = ["applied", "pending", "rejected", "undone"] as const;
export type ChangeStatus = (typeof CHANGE_STATUSES)[number];

export interface Change {
  id: number;
  atMs: number;
  /** Such as `memory`, `skill`, `job`, `settings` or `hook`. */
  kind: string;
  /** Which one: a skill's or job's name, a settings key, a memory file. */
  subject: string;
  /** One line. */
  summary: Message;
  reason: Message | null;
  /** Why it had to wait for a yes, where its reason does not say. */
  heldFor: Message | null;
  sessionId: string | null;
  audience: Audience;
  status: ChangeStatus;
  edits: Edit[];
}

/** By default it is applied. */
export type NewChange = Pick<Change, "kind" | "subject" | "audience" | "edits"> &
  Partial<Pick<Change, "sessionId" | "status" | "heldFor">> & { summary: Text; reason?: Text | null };

export type ChangeFilter = Partial<Pick<Change, "kind" | "subject" | "sessionId" | "audience" | "status">> & {
  /** The last id of the page before. */
  beforeId?: number;
  limit?: number;
};

/**
 * Takes each edit from its `before` to its `after`, or throws having changed nothing. An undo hands it the edits reversed.
 * It runs inside a transaction, which keeps other Limpet processes out. If what it did may differ from what it was
 * handed, it returns that, and the next undo or redo is handed that reversed.
 */
// biome-ignore lint/suspicious/noConfusingVoidType: most return nothing
export type Applier = (edits: Edit[], change: Change) => Edit[] | void;

/** For what is kept on another server, and so outside any transaction. */
interface RemoteApplier {
  /** As an `Applier`. Doing it twice must do no harm. */
  apply(edits: Edit[]): Promise<void>;
  /** What a person must agree to before an undo or a redo, if others would notice it. */
  question(change: Change): Promise<Message | undefined>;
}

type Row = Omit<Change, "edits" | "summary" | "reason" | "heldFor"> &
  Record<"edits" | "summary", string> &
  Record<"reason" | "heldFor", string | null> & { made?: string | null };

const FILTERS = ["kind", "subject", "sessionId", "audience", "status"] as const;
const toChange = ({ made: _, ...row }: Row): Change => ({
  ...row,
  summary: fromStored(row.summary),
  reason: row.reason ? fromStored(row.reason) : null,
  heldFor: row.heldFor ? fromStored(row.heldFor) : null,
  edits: JSON.parse(row.edits) as Edit[],
});

/** The timeline of what Limpet learned and changed, each step of which can be taken back. */
export class Journey extends EventEmitter<{ approved: [Change] }> {
  private readonly appliers = new Map<string, Applier>();
  private readonly remoteAppliers = new Map<string, RemoteApplier>();

  constructor(
    private readonly db: Database,
    private readonly root: string,
  ) {
    super();
  }

  /** For a kind whose edits are not just files. */
  register(kind: string, applier: Applier): void {
    this.appliers.set(kind, applier);
  }

  /** Changes of such a kind are taken back by `undoAnywhere` alone. */
  registerRemote(kind: string, applier: RemoteApplier): void {
    this.remoteAppliers.set(kind, applier);
    this.register(kind, (_, { id }) => {
      throw new UserError(say.undoneElsewhere({ id: String(id), kind }));
    });
  }

  /** Notes a change that has been made, or a pending one. It edits nothing. */
  record({ reason = null, heldFor = null, sessionId = null, status = "applied", ...rest }: NewChange): Change {
    const summary = toStored(rest.summary, (text) => text.replace(/\s+/g, " "));
    const edits = JSON.stringify(rest.edits);
    const row = {
      ...rest,
      atMs: Date.now(),
      summary,
      reason: reason && toStored(reason),
      heldFor: heldFor && toStored(heldFor),
      sessionId,
      status,
      edits,
    };
    const id = this.db.insert(
      `INSERT INTO changes (atMs, kind, subject, summary, reason, heldFor, sessionId, audience, status, edits)
       VALUES (:atMs, :kind, :subject, :summary, :reason, :heldFor, :sessionId, :audience, :status, :edits)`,
      row,
    );
    return toChange({ id, ...row });
  }

  /** Makes a change and records it. */
  apply(change: Omit<NewChange, "status">): Change {
    return this.db.transaction(() => this.make(this.record({ ...change, status: "pending" }).id));
  }

  get(id: number): Change | undefined {
    const row = this.db.get<Row>("SELECT * FROM changes WHERE id = ?", id);
    return row && toChange(row);
  }

  require(id: number): Change {
    const change = this.get(id);
    if (!change) throw new UserError(say.noChange({ id: String(id) }));
    return change;
  }

  /** Newest first. */
  list({ beforeId = Number.MAX_SAFE_INTEGER, limit = 50, ...filter }: ChangeFilter = {}): Change[] {
    const conditions = FILTERS.filter((key) => filter[key] !== undefined).map((key) => `AND ${key} = :${key}`);
    const sql = `SELECT * FROM changes WHERE id < :beforeId ${conditions.join(" ")} ORDER BY id DESC LIMIT :limit`;
    return this.db.all<Row>(sql, { ...filter, beforeId, limit }).map(toChange);
  }

  undo(id: number): Change {
    return this.move(id, "applied", "undone", reversed);
  }

  /** Takes back an undo. */
  redo(id: number): Change {
    return this.move(id, "undone", "applied", (edits) => edits);
  }

  /** To be asked before `undoAnywhere` or `redoAnywhere`. */
  async questionBefore(verb: "undo" | "redo", id: number): Promise<Message | undefined> {
    const change = this.require(id);
    const isPossible = change.status === (verb === "undo" ? "applied" : "undone");
    return isPossible ? this.remoteAppliers.get(change.kind)?.question(change) : undefined;
  }

  undoAnywhere(id: number): Promise<Change> {
    return this.moveAnywhere(id, "applied", "undone", reversed);
  }

  redoAnywhere(id: number): Promise<Change> {
    return this.moveAnywhere(id, "undone", "applied", (edits) => edits);
  }

  /** A person's yes to a change that waited. Whatever follows from it is done in the process that took the yes. */
  approve(id: number): Change {
    const change = this.make(id);
    this.emit("approved", change);
    return change;
  }

  reject(id: number): Change {
    return this.move(id, "pending", "rejected");
  }

  private make(id: number): Change {
    return this.move(id, "pending", "applied", (edits) => edits);
  }

  private async moveAnywhere(
    id: number,
    from: ChangeStatus,
    to: ChangeStatus,
    toMake: (edits: Edit[]) => Edit[],
  ): Promise<Change> {
    const { kind, status, edits } = this.require(id);
    const remote = this.remoteAppliers.get(kind);
    if (!remote || status !== from) return this.move(id, from, to, toMake);
    await remote.apply(toMake(edits));
    return this.move(id, from, to);
  }

  private move(id: number, from: ChangeStatus, to: ChangeStatus, toMake?: (edits: Edit[]) => Edit[]): Change {
    return this.db.transaction(() => {
      const change = this.require(id);
      if (change.status !== from)
        throw new UserError(say.wrongStatus({ id: String(id), status: change.status, wanted: from }));
      const apply: Applier = this.appliers.get(change.kind) ?? ((edits) => editFiles(this.root, edits));
      const last = this.db.get<Pick<Row, "made">>("SELECT made FROM changes WHERE id = ?", id)?.made;
      const made = toMake && apply(last ? reversed(JSON.parse(last) as Edit[]) : toMake(change.edits), change);
      this.db.run("UPDATE changes SET status = ?, made = ? WHERE id = ?", to, made ? JSON.stringify(made) : null, id);
      return { ...change, status: to };
    });
  }
}
