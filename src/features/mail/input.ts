import * as z from "zod";

const addresses = z
  .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string()))
  .optional();

export const input = z.object({
  action: z.enum(["search", "read", "save", "draft", "send"]),
  id: z.string().optional().describe("read, save: a mail from a search. draft, send: the mail that it answers"),
  folder: z.string().optional().describe("Default: INBOX"),
  unread: z.boolean().optional(),
  since: z.string().optional().describe("2026-03-14 or 2026-03-14 09:30"),
  before: z.string().optional(),
  limit: z.int().min(1).max(100).optional(),
  from: z.string().optional(),
  to: addresses.describe("An answer goes to the sender by default"),
  cc: addresses,
  bcc: addresses,
  subject: z.string().optional(),
  text: z.string().optional().describe("search: a phrase anywhere in the mail. draft, send: the body, in plain text"),
  files: z.array(z.string()).max(20).optional().describe("Paths to attach"),
  attachment: z.int().min(0).optional().describe("save: its number. Default: all"),
  offset: z.number().min(0).optional().describe("read: characters to skip"),
});

export type Input = z.output<typeof input>;
