import type { IncomingMessage } from "node:http";

/** Where package managers download from. A host that only serves uploads, such as upload.pypi.org, is left out. */
const PACKAGE_INDEXES = new Set(
  `pypi.org files.pythonhosted.org
  registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io nodejs.org
  index.crates.io static.crates.io static.rust-lang.org
  proxy.golang.org sum.golang.org
  rubygems.org index.rubygems.org
  repo.maven.apache.org repo1.maven.org plugins.gradle.org
  repo.packagist.org api.nuget.org repo.hex.pm cran.r-project.org
  conda.anaconda.org repo.anaconda.com
  deb.debian.org archive.ubuntu.com dl-cdn.alpinelinux.org`.split(/\s+/),
);

export const isPackageIndex = ({ host }: URL): boolean => PACKAGE_INDEXES.has(host);

/** npm, Yarn and pnpm post what they install, to hear of advisories. Nobody can fetch that again. */
const AUDIT = /^\/-\/npm\/v1\/security\/(advisories\/bulk|audits(\/quick)?)$/;

/** Go's index fetches a module from the host in its name, so that name could carry data to a host of anyone's choice. */
const GO_INDEX = /^(proxy|sum)\.golang\.org$/;
const GO_HOSTS =
  `github.com gitlab.com bitbucket.org codeberg.org golang.org google.golang.org cloud.google.com gopkg.in
  go.uber.org go.opentelemetry.io go.opencensus.io go.etcd.io go.mongodb.org go.yaml.in k8s.io sigs.k8s.io gorm.io
  gonum.org modernc.org honnef.co rsc.io filippo.io`.split(/\s+/);
const GO_PATH = /^(?:\/sumdb\/sum\.golang\.org)?(?:\/lookup)?\/(?<first>[\w.-]+)(?:\/(?!\.)[\w.~+@!%-]+)*$/;

function staysAtGoHosts(path: string): boolean {
  const first = GO_PATH.exec(path)?.groups?.first ?? "";
  return !/%2[ef]|%5c/i.test(path) && [...GO_HOSTS, "latest", "supported", "tile"].includes(first);
}

/** Whether a request can leave nothing at the index, or behind it. */
export function isDownload({ host }: URL, { method, url = "", headers }: IncomingMessage): boolean {
  if (GO_INDEX.test(host) && !staysAtGoHosts(url)) return false;
  // Some servers let a header such as X-HTTP-Method-Override take the place of the method.
  if (headers.upgrade || Object.keys(headers).some((name) => name.includes("method"))) return false;
  if (method === "POST") return AUDIT.test(url);
  const hasBody = Number(headers["content-length"] ?? 0) > 0 || headers["transfer-encoding"];
  return (method === "GET" || method === "HEAD") && !hasBody;
}
