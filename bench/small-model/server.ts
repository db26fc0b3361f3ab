export const SERVER = process.env.LLAMA_URL;
if (!SERVER) throw new Error("Set LLAMA_URL to a running llama-server. See docs/models.md.");
