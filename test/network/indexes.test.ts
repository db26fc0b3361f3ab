// Real clients in a real sandbox, with a server on loopback in the place of a package index.
import { describe, expect, test, vi } from "vitest";
import { isDownload } from "../../src/features/shell/network/indexes.ts";
import { tenantOf } from "../../src/features/shell/tenant.ts";
import { makeSandbox } from "../shell/support.ts";
import { makeCertificate } from "../support/proxies.ts";
import { makeRun } from "../support/settings.ts";
import { missing } from "../support/system.ts";
import { serveIndex } from "./world.ts";

const far = vi.hoisted(() => ({ host: "", ca: undefined }));
vi.mock("../../src/features/shell/network/indexes.ts", async (original) => ({
  ...(await original()),
  isPackageIndex: ({ host }) => host === far.host,
}));
// NODE_EXTRA_CA_CERTS is read only when a process starts.
vi.mock("node:tls", async (original) => {
  const tls = await original();
  return {
    ...tls,
    connect: (options) => tls.connect({ ...options, host: "127.0.0.1", servername: undefined, ca: far.ca }),
  };
});

async function open() {
  const certificate = makeCertificate();
  const index = await serveIndex(certificate, "localhost");
  Object.assign(far, { host: index.host, ca: certificate.cert });
  const { exec, settings } = makeSandbox();
  settings.change([[["web", "allow_private"], [index.host]]]);
  const asked = [];
  async function run(command, answer = "no") {
    async function ask({ covers }) {
      asked.push(covers);
      if (answer === "no") throw new Error("Denied.");
      turn.reach.noteApproved(covers);
    }
    const turn = makeRun({ settings, ask });
    return (await exec(command, tenantOf(turn))).output;
  }
  return { ...index, asked, run };
}

describe.skipIf(missing("bwrap", "pip", "openssl"))("at a package index", () => {
  test("pip and npm install and audit unasked, and npm publishes nothing without a yes", async () => {
    const { url, host, seen, asked, run } = await open();
    const npm = `npm --no-update-notifier --registry ${url} --//${host}/:_authToken=made-up`;
    const installed = await run(`set -e; mkdir app; cd app; echo '{"name":"notes","version":"1.0.0"}' >package.json
      pip install -q --disable-pip-version-check -i ${url}/simple greet; ${npm} install --audit shout
      node -p "require('shout')('$(python -c 'import greet; print(greet.WORD)')')"`);
    expect(installed).toContain("HELLO");
    expect(asked).toEqual([]);
    expect(seen.find(({ method }) => method === "POST").url).toBe("/-/npm/v1/security/advisories/bulk");

    await run(`cd app; ${npm} publish`);
    expect([asked, seen.filter(({ method }) => method === "PUT")]).toEqual([[`host ${host}`], []]);
  });

  test("no other request with a body passes unasked, and one passes after a yes", async () => {
    const { url, seen, asked, run } = await open();
    const uploads = [
      `-d memory ${url}/upload`,
      `-X GET -d memory ${url}`,
      `-X GET -H 'Transfer-Encoding: chunked' -d memory ${url}`,
      `-X DELETE ${url}/memory`,
      `--path-as-is -d memory ${url}/upload/../-/npm/v1/security/audits`,
      `-H 'X-HTTP-Method-Override: PUT' -d memory ${url}/-/npm/v1/security/audits`,
    ];
    for (const upload of uploads) expect(await run(`curl -sS ${upload}`), upload).toContain("Denied.");
    expect(await run(`curl -sS -H 'Host: other.far.test' ${url}`)).toContain("names another host");
    expect([asked.length, seen]).toEqual([uploads.length, []]);
    await run(`curl -sS ${uploads[0]}`, "yes");
    expect(seen).toMatchObject([{ method: "POST", body: "memory" }]);
  });
});

test.each([
  ["proxy", "/github.com/%21azure/go-autorest/@v/v14.2.0+incompatible.zip", true],
  ["proxy", "/golang.org/x/text/@latest", true],
  ["proxy", "/sumdb/sum.golang.org/supported", true],
  ["proxy", "/sumdb/sum.golang.org/tile/8/0/x123/456.p/7", true],
  ["sum", "/lookup/gopkg.in/yaml.v3@v3.0.1", true],
  ["proxy", "/far.test/memory/@v/list", false],
  ["proxy", "/github.com.far.test/memory/@v/list", false],
  ["proxy", "/github.com/../far.test/memory/@v/list", false],
  ["proxy", "/github.com/%2e%2e/far.test/memory/@v/list", false],
  ["proxy", "/sumdb/sum.golang.org/lookup/far.test/memory@v1.0.0", false],
  ["sum", "/lookup/far.test/memory@v1.0.0", false],
])("whether Go's %s is asked for %s without a yes is %s", (name, url, expected) => {
  expect(isDownload(new URL(`https://${name}.golang.org`), { method: "GET", url, headers: {} })).toBe(expected);
});
