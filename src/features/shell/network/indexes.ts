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
