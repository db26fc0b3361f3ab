// The long connection's protobuf: 1 SeqID, 2 LogID, 3 service, 4 method, 5 headers (1 key, 2 value), 8 payload.

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);

function field(number, value) {
  if (typeof value === "number") return Buffer.from([number << 3, ...varint(value)]);
  const bytes = Buffer.from(value);
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(bytes.length)]), bytes]);
}

function fieldsOf(bytes) {
  let at = 0;
  const next = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * next());
  const fields = [];
  while (at < bytes.length) {
    const [tag, value] = [next(), next()];
    const isBytes = (tag & 7) === 2;
    fields.push([tag >> 3, isBytes ? bytes.subarray(at, at + value) : value]);
    if (isBytes) at += value;
  }
  return fields;
}

export function encodeFrame(method, headers, payload) {
  const pairs = Object.entries(headers).map(([key, value]) =>
    field(5, Buffer.concat([field(1, key), field(2, value)])),
  );
  return Buffer.concat([field(1, 0), field(2, 0), field(3, 1), field(4, method), ...pairs, field(8, payload)]);
}

export function decodeFrame(bytes) {
  const fields = fieldsOf(bytes);
  const pairs = fields
    .filter(([number]) => number === 5)
    .map(([, pair]) => fieldsOf(pair).map(([, text]) => String(text)));
  return { headers: Object.fromEntries(pairs), payload: String(new Map(fields).get(8) ?? "") };
}
