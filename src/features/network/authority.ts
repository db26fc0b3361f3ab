// Certificates for the hosts whose traffic the door reads. Their authority lives in this process's memory, and only
// sandboxes trust it.

import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import * as x509 from "@peculiar/x509";
import { DAY_MS } from "../../base/duration.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const ISSUER = "CN=Limpet sandbox";
/** Longer than a gateway runs. */
const VALID_MS = 3650 * DAY_MS;

const newKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
const signer = newKeys();

async function issue(subject: string, publicKey: webcrypto.CryptoKey, extensions: x509.Extension[]): Promise<string> {
  const keys = await signer;
  const certificate = await x509.X509CertificateGenerator.create({
    ...{ subject, issuer: ISSUER, publicKey, signingKey: keys.privateKey, signingAlgorithm: ALGORITHM },
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + VALID_MS),
    extensions: [
      ...extensions,
      // Python insists on both.
      await x509.SubjectKeyIdentifierExtension.create(publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return certificate.toString("pem");
}

/** The authority's own certificate, as PEM. */
export const authority: Promise<string> = signer.then(({ publicKey }) =>
  issue(ISSUER, publicKey, [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
  ]),
);

const contexts = new Map<string, Promise<SecureContext>>();

async function makeContext(host: string): Promise<SecureContext> {
  const { publicKey, privateKey } = await newKeys();
  const cert = await issue("CN=Limpet door", publicKey, [
    new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
  ]);
  return createSecureContext({ cert, key: KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }) });
}

export function contextFor(host: string): Promise<SecureContext> {
  const context = contexts.get(host) ?? makeContext(host);
  contexts.set(host, context);
  return context;
}
