export type Api = "chat" | "responses" | "anthropic" | "ollama";
export type MediaTask = "transcription" | "speech" | "image" | "embedding";

export interface Provider {
  label: string;
  baseUrl?: string;
  keyVariable?: string;
  /** Runs on the owner's machine: it needs no key and costs nothing. */
  local?: boolean;
  /** Default: chat. */
  api?: Api;
  defaultModel?: string;
  /** Assumed when neither the settings nor the provider give one. */
  contextLength: number;
  /** Where the provider tells a model's context length. */
  contextSource?: "models" | "ollama" | "llama.cpp" | "lmstudio";
  /** Whether past reasoning must be sent back even when there was none, or is refused. Default: as it came. */
  reasoning?: "required" | "refused";
  /** Tools that it must know by another name. */
  toolAliases?: { name: string; alias: string }[];
  media?: Partial<Record<MediaTask, string>>;
}

const OPENAI_MEDIA = {
  transcription: "whisper-1",
  speech: "tts-1",
  image: "gpt-image-1",
  embedding: "text-embedding-3-small",
};

const QWEN = {
  keyVariable: "DASHSCOPE_API_KEY",
  defaultModel: "qwen-plus",
  contextLength: 128_000,
  media: { embedding: "text-embedding-v4" },
};

/** A first run takes the first one whose key it finds. */
export const providers = {
  openrouter: {
    label: "OpenRouter",
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariable: "OPENROUTER_API_KEY",
    defaultModel: "deepseek/deepseek-v3.2",
    contextLength: 128_000,
    contextSource: "models",
    media: { embedding: "openai/text-embedding-3-small" },
  },
  openai: {
    label: "OpenAI",
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    api: "responses",
    defaultModel: "gpt-5.4-mini",
    contextLength: 272_000,
    reasoning: "refused",
    media: OPENAI_MEDIA,
  },
  anthropic: {
    label: "Anthropic",
    baseUrl: "https://api.anthropic.com/v1",
    keyVariable: "ANTHROPIC_API_KEY",
    api: "anthropic",
    defaultModel: "claude-sonnet-4-6",
    contextLength: 200_000,
  },
  gemini: {
    label: "Gemini",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyVariable: "GEMINI_API_KEY",
    defaultModel: "gemini-flash-latest",
    contextLength: 1_000_000,
    reasoning: "refused",
    media: { embedding: "gemini-embedding-001" },
  },
  deepseek: {
    label: "DeepSeek",
    baseUrl: "https://api.deepseek.com",
    keyVariable: "DEEPSEEK_API_KEY",
    defaultModel: "deepseek-v4-flash",
    contextLength: 128_000,
    reasoning: "required",
  },
  qwen: { ...QWEN, label: "Qwen", baseUrl: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1" },
  "qwen-cn": { ...QWEN, label: "Qwen (China)", baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1" },
  groq: {
    label: "Groq",
    baseUrl: "https://api.groq.com/openai/v1",
    keyVariable: "GROQ_API_KEY",
    defaultModel: "openai/gpt-oss-120b",
    contextLength: 128_000,
    contextSource: "models",
    reasoning: "refused",
    media: { transcription: "whisper-large-v3-turbo" },
  },
  xai: {
    label: "xAI",
    baseUrl: "https://api.x.ai/v1",
    keyVariable: "XAI_API_KEY",
    defaultModel: "grok-4.3",
    contextLength: 128_000,
  },
  moonshot: {
    label: "Moonshot",
    baseUrl: "https://api.moonshot.ai/v1",
    keyVariable: "MOONSHOT_API_KEY",
    defaultModel: "kimi-k2.6",
    contextLength: 256_000,
    reasoning: "required",
  },
  ollama: {
    label: "Ollama",
    baseUrl: "http://localhost:11434/v1",
    local: true,
    api: "ollama",
    contextLength: 32_768,
    contextSource: "ollama",
    // Ollama names a call after the first tool name in its text, and many models open each call with <tool_call>.
    toolAliases: [{ name: "tool_call", alias: "tool_caller" }],
  },
  "llama.cpp": {
    label: "llama.cpp",
    baseUrl: "http://localhost:9931/v1",
    keyVariable: "LLAMA_API_KEY",
    local: true,
    contextLength: 32_768,
    contextSource: "llama.cpp",
  },
  lmstudio: {
    label: "LM Studio",
    baseUrl: "http://localhost:1234/v1",
    keyVariable: "LM_API_TOKEN",
    local: true,
    contextLength: 4096,
    contextSource: "lmstudio",
  },
  vllm: {
    label: "vLLM",
    baseUrl: "http://localhost:8000/v1",
    keyVariable: "VLLM_API_KEY",
    local: true,
    contextLength: 32_768,
    contextSource: "models",
  },
  custom: { label: "Another compatible server", contextLength: 128_000, contextSource: "models", media: OPENAI_MEDIA },
} satisfies Record<string, Provider>;

export const providerNamed = (name: string): Provider | undefined =>
  Object.hasOwn(providers, name) ? providers[name as keyof typeof providers] : undefined;
