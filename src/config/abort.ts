// Channels need these too, and cannot import from here.
export * from "../../channels/abort.ts";
