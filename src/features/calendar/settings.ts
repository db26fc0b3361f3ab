import * as z from "zod";
import { toStored } from "../../base/messages.ts";
import type { Config, ValuesOf } from "../../config/schema/index.ts";
import { mapping, section, text } from "../../config/schema/values.ts";
import { say } from "./messages.ts";

/** It becomes part of a variable's name. */
export const LINK_NAME = /^[a-z\d_]+$/;
export const isAddress = (written: string): boolean => /^(https?|webcal):\/\//.test(written) && URL.canParse(written);
const address = z.string().refine(isAddress, toStored(say.mustBeAddress()));

export const calendarSettings = {
  calendar: section({
    url: address.optional(),
    user: text.optional(),
    password: text.optional(),
    default: text.optional(),
    links: z
      .record(z.string().regex(LINK_NAME, toStored(say.mustBeLinkName())), mapping({ secret_url: address }))
      .default({}),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof calendarSettings> {}
}

export type CalendarSettings = Config["calendar"];
