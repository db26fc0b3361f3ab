import { defineMessages } from "../src/base/messages.ts";

export const say = defineMessages("channels", {
  networkFix: "Check the network, and channels.{channel}.api_url if it is set.",
  proxyFailed: "Could not reach {platform}. {problem}.",
  requestFailed: "the request failed",
  notJson: "the answer was not JSON",
  noAnswer: "no answer in time",
  timedOut: "the request timed out",
  unreachable: "Could not reach {platform}: {reason}.",
  noFile: "{platform} did not give the file (HTTP {status}).",
  staleToken: "{platform} refused its own access token.",
  noDirectChat: "No direct chat could be opened with {person}.",
  sendAgain: "{gap} If something got no answer, send it again.",
  gap: "Limpet was not connected for {length}, from {start} {zone}, and may have missed messages.",
  silent: "{platform} stopped answering.",
  badFrame: "{platform} sent a frame that is not JSON.",
  closed: "{platform} closed the connection.",
  unreadable: "Skipped a message that could not be read: {cause}",
  refused: "{platform} refused: {reason} ({code}).",
  noReason: "no reason given",
});
