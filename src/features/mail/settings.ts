import type { Account } from "../../../channels/email/servers.ts";
import type { Config, ValuesOf } from "../../config/schema/index.ts";
import { section, text } from "../../config/schema/values.ts";

export const mailSettings = {
  mail: section({
    address: text.optional(),
    password: text.optional(),
    imap: text.optional(),
    smtp: text.optional(),
    user: text.optional(),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof mailSettings> {}
}

export function accountOf({ mail: { address = "", password = "", imap = "", smtp = "", user } }: Config): Account {
  return { address, password, imap, smtp, user };
}
