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

/** Whether a request can leave nothing at the index. */
export function isDownload({ method, url = "", headers }: IncomingMessage): boolean {
  // Some servers let a header such as X-HTTP-Method-Override take the place of the method.
  if (headers.upgrade || Object.keys(headers).some((name) => name.includes("method"))) return false;
  if (method === "POST") return AUDIT.test(url);
  const hasBody = Number(headers["content-length"] ?? 0) > 0 || headers["transfer-encoding"];
  return (method === "GET" || method === "HEAD") && !hasBody;
}
