import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("access", {
  rightsLost: "Stopped, because who may see what here has changed.",
  notShared: "This chat is not trusted, and this would let it use {names}.",
});
