import * as z from "zod";
import { KEYS } from "./protocol.ts";

/** The arguments of each action. Those before the `?` are needed. */
const ARGUMENTS = {
  open: "url",
  read: "? offset text",
  click: "ref ? confirm",
  type: "ref text ? submit confirm",
  pick: "ref options",
  press: "ref key ? confirm",
  upload: "ref files",
  scroll: "? ref direction",
  back: "",
  screenshot: "",
  takeover: "text",
};
type Action = keyof typeof ARGUMENTS;

const namesIn = (text = ""): string[] => text.match(/\w+/g) ?? [];

export const input = z
  .object({
    action: z.enum(Object.keys(ARGUMENTS) as [Action]),
    url: z.string().optional(),
    ref: z.string().optional().describe("of an element in the latest page text, such as e12"),
    text: z.string().optional(),
    submit: z.boolean().optional().describe("press Enter after typing"),
    options: z.array(z.string()).optional().describe("labels in a select"),
    key: z.enum(KEYS).optional(),
    files: z.array(z.string()).min(1).optional().describe("paths in the working folder"),
    direction: z.enum(["down", "up"]).optional(),
    offset: z.number().min(0).optional(),
    confirm: z
      .boolean()
      .optional()
      .describe("true if this step is what the user asked for: answers OK to the page's 'Are you sure?'"),
  })
  .superRefine((given, context) => {
    const lacking = namesIn(ARGUMENTS[given.action].split("?")[0]).filter((name) => Object(given)[name] === undefined);
    if (lacking.length > 0) context.addIssue(`${given.action} needs ${lacking.join(" and ")}`);
  });

export type Input = z.infer<typeof input>;

export const uses = Object.fromEntries(Object.entries(ARGUMENTS).map(([action, names]) => [action, namesIn(names)]));
