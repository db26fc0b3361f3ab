// What a file is. Its first bytes say more than its name, which servers and chat apps often get wrong.

const SIGNATURES = {
  // Some programs write a byte-order mark or an empty line first.
  pdf: /^(\xef\xbb\xbf)?\s*%PDF-/,
  zip: /^PK\cC\cD/,
  /** Microsoft's container, of older Office files and of locked new ones. */
  compound: /^\xd0\xcf\cQ\xe0/,
};

const IMAGE_SIGNATURES = {
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

export type Format = keyof typeof SIGNATURES | "mail";

const matching = <Name extends string>(signatures: Record<Name, RegExp>, data: Buffer): Name | undefined =>
  (Object.keys(signatures) as Name[]).find((name) => signatures[name].test(data.toString("latin1", 0, 16)));

/** Undefined for all that needs no parser. A mail has no signature. */
export const formatOf = (data: Buffer, name: string): Format | undefined =>
  matching(SIGNATURES, data) ?? (/\.eml$/i.test(name) ? "mail" : undefined);

/** The type of an image that models accept. */
export const imageType = (data: Buffer): string | undefined => matching(IMAGE_SIGNATURES, data);
