export type Api = "chat" | "responses" | "anthropic" | "ollama";
export type MediaTask = "transcription" | "speech" | "image" | "embedding";

/** Where a provider or a model departs from its protocol. */
interface Quirks {
  /** Past reasoning must not be sent back. */
  refusesReasoning?: boolean;
  /** Every past reply must have reasoning, and this stands in where there was none. */
  blankReasoning?: string;
  /** Reasoning is signed together with all that came before it, as it always may be on Anthropic's protocol. */
  bindsReasoning?: boolean;
  /** Chat Completions takes tools only with reasoning switched off. */
  toolsWithoutReasoning?: boolean;
  /** Responses refuses to be asked for reasoning. */
  neverReasons?: boolean;
  /** The `extra_content` of a call that another model made. */
  foreignCallExtra?: object;
  /** Call ids must read `functions.NAME:NUMBER`, or the model soon stops calling tools. */
  numbersCalls?: boolean;
  /** Call ids must be nine letters or digits. */
  shortensCalls?: boolean;
  /** Chat Completions reports usage unasked, and refuses `stream_options`. */
  refusesStreamOptions?: boolean;
  /** The field of Chat Completions that turns reasoning on and off. */
  thinkingSwitch?: "thinking" | "enable_thinking";
  /** Takes the place of the address's closing `/v1` in requests for a reply. */
  route?: string;
  /** Only what is marked is cached. */
  needsCacheMarks?: boolean;
  /** Of Chat Completions. Default: `max_tokens`. */
  outputLimitField?: string;
  /** Takes a conversation's id, to keep it where its cache is. */
  sessionField?: string;
  /** Assumed when neither the settings nor the provider tell. Default: true. */
  seesImages?: boolean;
}

/** For the models whose ids match. */
type ByModel = [RegExp, Quirks & { api?: Api }][];

export interface Provider extends Quirks {
  label: string;
  baseUrl?: string;
  keyVariable?: string;
  /** Runs on the owner's machine: it needs no key and costs nothing. */
  local?: boolean;
  /** Paid for by a ChatGPT plan: it costs nothing more, and takes only a part of Responses. */
  plan?: boolean;
  /** Default: chat. */
  api?: Api;
  defaultModel?: string;
  /** Its name in the snapshot. */
  listedAs?: string;
  /** Its list of models leaves out `some` that the snapshot knows, or says nothing of the ids that it takes. */
  listOmits?: "some" | "any";
  /** An id may end in a variant, such as `:nitro`, that is not listed. */
  hasVariants?: boolean;
  /** Makes its list hold the models that do not chat too. */
  fullListQuery?: string;
  /** Assumed when neither the settings, the provider nor the snapshot give one. */
  contextLength: number;
  /** Where the provider tells a model's context length. */
  contextSource?: "models" | "ollama" | "llama.cpp" | "lmstudio";
  /** Tools that it must know by another name. */
  toolAliases?: { name: string; alias: string }[];
  /** Checks a key, where the list of models is shown to anyone. */
  keyPath?: string;
  /** The list of models has this before ids, and requests do without it. */
  listPrefix?: string;
  byModel?: ByModel;
  /** Default: opus. */
  speechFormat?: "mp3";
  /** Default: `/images/generations`. Another path always sends the bytes. */
  imagePath?: string;
  /** The usual model for each task. A task whose models are all being retired has none. */
  media?: Partial<Record<MediaTask, string>>;
}

/** What holds for a family of models, whoever serves it. A provider's row wins over this. */
const FAMILIES: ByModel = [
  // Moonshot takes empty reasoning for none.
  [/kimi/i, { numbersCalls: true, blankReasoning: " " }],
  [/deepseek-(v4|flash)/i, { blankReasoning: "" }],
  [/claude/i, { bindsReasoning: true }],
  [/^gpt-5\.[6-9]/, { toolsWithoutReasoning: true }],
  [/^(gpt-[34]|chatgpt)|-chat/, { neverReasons: true }],
  [/gpt-oss|deepseek-v4-pro/i, { seesImages: false }],
];

const OPENAI_MEDIA = {
  transcription: "gpt-transcribe",
  image: "gpt-image-2.6-flare",
  embedding: "text-embedding-3-small",
};

const QWEN = {
  keyVariable: "DASHSCOPE_API_KEY",
  defaultModel: "qwen3.7-plus",
  listedAs: "dashscope",
  listOmits: "some",
  thinkingSwitch: "enable_thinking",
  contextLength: 128_000,
  media: { embedding: "text-embedding-v4" },
} as const;

/** A first run takes the first one whose key it finds. */
export const providers = {
  chatgpt: {
    label: "ChatGPT",
    baseUrl: "https://api.openai.com/v1",
    plan: true,
    api: "responses",
    contextLength: 272_000,
    contextSource: "models",
    sessionField: "prompt_cache_key",
  },
  openrouter: {
    label: "OpenRouter",
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariable: "OPENROUTER_API_KEY",
    defaultModel: "deepseek/deepseek-v4.1-flash",
    contextLength: 128_000,
    contextSource: "models",
    keyPath: "/key",
    hasVariants: true,
    fullListQuery: "?output_modalities=all",
    sessionField: "session_id",
    byModel: [[/anthropic\//, { needsCacheMarks: true }]],
    speechFormat: "mp3",
    imagePath: "/images",
    media: {
      transcription: "openai/whisper-large-v3",
      image: "openai/gpt-image-2.6-flare",
      embedding: "openai/text-embedding-3-small",
    },
  },
  openai: {
    label: "OpenAI",
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    listedAs: "openai",
    api: "responses",
    defaultModel: "gpt-5.4-mini",
    contextLength: 272_000,
    refusesReasoning: true,
    outputLimitField: "max_completion_tokens",
    sessionField: "prompt_cache_key",
    media: OPENAI_MEDIA,
  },
  anthropic: {
    label: "Anthropic",
    baseUrl: "https://api.anthropic.com/v1",
    keyVariable: "ANTHROPIC_API_KEY",
    listedAs: "anthropic",
    api: "anthropic",
    defaultModel: "claude-sonnet-4-6",
    contextLength: 200_000,
    contextSource: "models",
  },
  gemini: {
    label: "Gemini",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyVariable: "GEMINI_API_KEY",
    listedAs: "gemini",
    defaultModel: "gemini-flash-latest",
    contextLength: 1_000_000,
    listPrefix: "models/",
    refusesReasoning: true,
    // Gemini refuses a call without a signature.
    foreignCallExtra: { google: { thought_signature: "skip_thought_signature_validator" } },
    media: { embedding: "gemini-embedding-001" },
  },
  deepseek: {
    label: "DeepSeek",
    baseUrl: "https://api.deepseek.com",
    keyVariable: "DEEPSEEK_API_KEY",
    listedAs: "deepseek",
    defaultModel: "deepseek-flash",
    contextLength: 1_000_000,
    blankReasoning: "",
    thinkingSwitch: "thinking",
  },
  qwen: { ...QWEN, label: "Qwen", baseUrl: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1" },
  "qwen-cn": { ...QWEN, label: "Qwen (China)", baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1" },
  groq: {
    label: "Groq",
    baseUrl: "https://api.groq.com/openai/v1",
    keyVariable: "GROQ_API_KEY",
    listedAs: "groq",
    defaultModel: "openai/gpt-oss-120b",
    contextLength: 128_000,
    contextSource: "models",
    refusesReasoning: true,
    media: { transcription: "whisper-large-v3-turbo" },
  },
  xai: {
    label: "xAI",
    baseUrl: "https://api.x.ai/v1",
    keyVariable: "XAI_API_KEY",
    listedAs: "xai",
    defaultModel: "grok-4.3",
    contextLength: 128_000,
  },
  moonshot: {
    label: "Moonshot",
    baseUrl: "https://api.moonshot.ai/v1",
    keyVariable: "MOONSHOT_API_KEY",
    listedAs: "moonshot",
    defaultModel: "kimi-k2.6",
    contextLength: 256_000,
    blankReasoning: " ",
    thinkingSwitch: "thinking",
  },
  zai: {
    label: "Z.AI",
    baseUrl: "https://api.z.ai/api/paas/v4",
    keyVariable: "ZAI_API_KEY",
    listedAs: "zai",
    listOmits: "some",
    defaultModel: "glm-5.3",
    contextLength: 128_000,
    thinkingSwitch: "thinking",
  },
  minimax: {
    label: "MiniMax",
    baseUrl: "https://api.minimax.io/anthropic/v1",
    keyVariable: "MINIMAX_API_KEY",
    listedAs: "minimax",
    api: "anthropic",
    defaultModel: "MiniMax-M3",
    contextLength: 200_000,
  },
  mistral: {
    label: "Mistral",
    baseUrl: "https://api.mistral.ai/v1",
    keyVariable: "MISTRAL_API_KEY",
    listedAs: "mistral",
    defaultModel: "mistral-large-latest",
    contextLength: 128_000,
    refusesReasoning: true,
    refusesStreamOptions: true,
    shortensCalls: true,
    media: { transcription: "voxtral-mini-transcribe-latest", embedding: "mistral-embed" },
  },
  azure: {
    label: "Azure OpenAI",
    keyVariable: "AZURE_OPENAI_API_KEY",
    listedAs: "azure",
    // A model goes by the name of the owner's deployment.
    listOmits: "any",
    api: "responses",
    contextLength: 128_000,
    refusesReasoning: true,
    outputLimitField: "max_completion_tokens",
  },
  bedrock: {
    label: "Amazon Bedrock",
    baseUrl: "https://bedrock-mantle.us-east-1.api.aws/v1",
    keyVariable: "AWS_BEARER_TOKEN_BEDROCK",
    listedAs: "bedrock_mantle",
    defaultModel: "openai.gpt-oss-120b",
    contextLength: 128_000,
    byModel: [
      [/^anthropic\./, { api: "anthropic", route: "/anthropic/v1" }],
      [/^(openai\.gpt-(?!oss)|google\.gemma-4|xai\.)/, { api: "responses", route: "/openai/v1" }],
    ],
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
    listOmits: "any",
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
  custom: {
    label: "Another compatible server",
    contextLength: 128_000,
    contextSource: "models",
    listOmits: "some",
    // Servers of speech keep OpenAI's first names for whatever model they run.
    media: { ...OPENAI_MEDIA, transcription: "whisper-1", speech: "tts-1" },
  },
} satisfies Record<string, Provider>;

/** The providers that `limpet login` knows. */
export const SIGN_INS = ["chatgpt", "openrouter"];

/** A provider's row as it holds for one of its models. */
export function forModel(provider: Provider, id: string): Provider {
  const matching = (table: ByModel = []): Quirks[] => table.flatMap(([ids, quirks]) => (ids.test(id) ? quirks : []));
  return Object.assign({}, ...matching(FAMILIES), provider, ...matching(provider.byModel));
}

export const providerNamed = (name: string): Provider | undefined =>
  Object.hasOwn(providers, name) ? providers[name as keyof typeof providers] : undefined;
