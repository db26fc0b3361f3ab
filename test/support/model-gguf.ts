// The smallest model that llama.cpp loads: one layer of seeded noise, with a token for each byte.
const WIDTH = 64;
const ALIGNMENT = 32;
const TYPE = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };

const bytesOf = (numbers) => Buffer.from(numbers.buffer);
const uint32 = (...values) => bytesOf(Uint32Array.from(values));
const uint64 = (...values) => bytesOf(BigUint64Array.from(values, BigInt));
const string = (text) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const field = (key, type, ...value) => Buffer.concat([string(key), uint32(type), ...value]);
const list = (key, type, items) => field(key, TYPE.array, uint32(type), uint64(items.length), ...items);

/** With `embeds`, Ollama takes it for an embedding model. */
export function tinyModel({ embeds = false, contextLength = 8192 } = {}) {
  const hex = (byte) => byte.toString(16).padStart(2, "0").toUpperCase();
  const special = ["<unk>", "<s>", "</s>"];
  const tokens = [...special, ...Array.from({ length: 256 }, (_, byte) => `<0x${hex(byte)}>`)];
  const [UNKNOWN, CONTROL, BYTE] = [2, 3, 6];
  const kinds = [UNKNOWN, CONTROL, CONTROL, ...Array(256).fill(BYTE)];
  const sizes = {
    context_length: contextLength,
    block_count: 1,
    embedding_length: WIDTH,
    feed_forward_length: WIDTH,
    "attention.head_count": 2,
    ...(embeds && { pooling_type: 1 }),
  };
  const fields = [
    field("general.architecture", TYPE.string, string("llama")),
    ...Object.entries(sizes).map(([key, size]) => field(`llama.${key}`, TYPE.uint32, uint32(size))),
    field("llama.attention.layer_norm_rms_epsilon", TYPE.float32, bytesOf(Float32Array.of(1e-5))),
    field("tokenizer.ggml.model", TYPE.string, string("llama")),
    list("tokenizer.ggml.tokens", TYPE.string, tokens.map(string)),
    list(
      "tokenizer.ggml.token_type",
      TYPE.int32,
      kinds.map((kind) => uint32(kind)),
    ),
  ];

  let seed = 1;
  const noise = () => {
    seed = (seed * 16_807) % 2_147_483_647;
    return seed / 2_147_483_647 - 0.5;
  };
  const row = (value) => bytesOf(Float32Array.from({ length: WIDTH }, value));
  // Only letters get weights, so the model writes nothing else.
  const embeddings = tokens.map((_, id) =>
    row(/[a-z]/.test(String.fromCharCode(id - special.length)) ? noise : () => 0),
  );
  const tensors = new Map([["token_embd", embeddings]]);
  for (const name of ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]) tensors.set(name, [row(() => 1)]);
  for (const name of ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"])
    tensors.set(
      `blk.0.${name}`,
      Array.from({ length: WIDTH }, () => row(noise)),
    );

  const FLOAT_TENSOR = 0;
  const data = [];
  const index = [...tensors].flatMap(([name, rows]) => {
    const shape = rows.length > 1 ? [WIDTH, rows.length] : [WIDTH];
    const offset = data.length * WIDTH * Float32Array.BYTES_PER_ELEMENT;
    data.push(...rows);
    return [string(`${name}.weight`), uint32(shape.length), uint64(...shape), uint32(FLOAT_TENSOR), uint64(offset)];
  });
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    uint32(3),
    uint64(tensors.size, fields.length),
    ...fields,
    ...index,
  ]);
  return Buffer.concat([head, Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT), ...data]);
}
