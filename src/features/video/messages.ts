import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("video", {
  label: "Video {id}",
  askToMake:
    "I would like to make a video: {seconds} seconds at {resolution}, from {model}. I am asking because it costs about {dollars}.",
  noPrice: ["The price of {model} is not known.", "Set video.usd_per_second."],
  overCap: "This video costs about {dollars}, which is more than is left under the spending limits.",
  sent: "The video was sent to this chat. Its link works for a day:",
  notMade: "The provider did not make it ({reason}).",
  unconfirmed: "Its order was cut off before the provider confirmed it. It may be charged, so it was not sent again.",
  notFetched: "It was made, but could not be fetched ({reason}). Its link works for a day:",
  otherHost: "it is not on the provider's own host",
});
