// Finds the hosts from which a project's packages are downloaded.
import { isIP } from 'node:net';
import path from 'node:path';
import { hostOfUrl } from '../../../support/hosts.ts';
import { parseHost } from '../network/rules.ts';
import { words } from '../user-paths.ts';

export interface TextFile {
  path: string;
  text: string;
}

export const usualRegistries = words(`
  registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com nodejs.org jsr.io npm.jsr.io pypi.org pypi.python.org
  files.pythonhosted.org proxy.golang.org sum.golang.org crates.io index.crates.io static.crates.io
  static.rust-lang.org rubygems.org index.rubygems.org repo.maven.apache.org repo1.maven.org maven.google.com
  dl.google.com plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org api.nuget.org globalcdn.nuget.org
  repo.packagist.org packagist.org repo.hex.pm builds.hex.pm pub.dev cdn.playwright.dev
  playwright.download.prss.microsoft.com download.cypress.io cdn.cypress.io binaries.prisma.sh`);

const githubDownloads =
  'codeload.github.com objects.githubusercontent.com release-assets.githubusercontent.com';

/** The hosts to which a host sends its downloads on. */
const redirects = new Map(
  Object.entries({
    'github.com': githubDownloads,
    'api.github.com': githubDownloads,
    'services.gradle.org': `github.com ${githubDownloads}`,
    'npm.pkg.github.com': 'pkg-npm.githubusercontent.com',
    'maven.pkg.github.com': 'github-registry-files.githubusercontent.com',
    'registry.npmmirror.com': 'cdn.npmmirror.com',
    'download.pytorch.org': 'download-r2.pytorch.org',
  }),
);

/** Any line but a comment, a proxy or a fact about the package. A proxy would lead to every other host. */
const anyLine = /^(?![ \t]*[#;]|.*(?<!go)proxy\w*"?\s*[=:\s]|\W*(?:init[-.]|deprecated)).*/gim;
const tomlSource =
  /(?<![\w-])(?:url|registry|git|[\w-]*index(?:-url)?|find-links)\s*=\s*(?:\[[^\]]*|".*?")|@ *\S+:\/\/\S+/g;

/** For each kind of file, the parts that hold download addresses, as opposed to home pages and funding links. */
const addressesIn: [name: RegExp, parts: RegExp][] = [
  [/^(package-lock|npm-shrinkwrap)\.json$/, /"resolved":\s*".*?"/g],
  [/^pnpm-lock\.yaml$/, /\b(?:tarball|repo): \S+/g],
  [/^(composer\.(lock|json))$/, /"type":\s*"(?:zip|tar|git|vcs|composer)",\s*"url":\s*".*?"/g],
  [/^((uv|poetry|pdm)\.lock|(pyproject|uv)\.toml|Pipfile)$/, tomlSource],
  [/^Cargo\.toml$/, /\bgit\s*=\s*".*?"/g],
  [/^(pom|settings)\.xml$/, /<(repository|pluginRepository|mirror)>[^]*?<\/\1>/g],
  [/^(build|settings)\.gradle(\.kts)?$/, /\bmaven\s*(?:\([^)]*|\{[^}]*)/g],
  [/^gradle\.properties$/, /^[\w.-]*(?:repo|maven|artifactory|nexus|mirror|registry)[\w.-]*\s*[=:].*/gim],
  [/^[Nn]u[Gg]et\.[Cc]onfig$/, /<packageSources>[^]*?<\/packageSources>/g],
  [/^(\.pre-commit-config|pnpm-workspace)\.yaml$/, /^[ \t-]*(?:repo|registry|default|["']@[\w-]+["']):.*/gm],
  [/^(yarn|bun|deno|Cargo|Gemfile|Pipfile|mix|pubspec)\.lock$|^Gemfile$/, anyLine],
  [/^\.(npmrc|yarnrc(\.yml)?)$|^bunfig\.toml$|^(gradle|maven)-wrapper\.properties$/, anyLine],
  [/^(requirements|constraints).*\.(txt|in)$|^(.*[-_])requirements\.txt$/, anyLine],
];

/** One pattern, since every path of the repository is tested. */
const anyFileWithAddresses = new RegExp(addressesIn.map(([name]) => name.source).join('|'));

const otherPackageFile =
  /(^|\/)(\.cargo\/config(\.toml)?|requirements\/[^/]+\.(txt|in)|go\.mod|[^/]+\.[cf]sproj)$/;
const sampleFolder = /(^|\/)(node_modules|_*fixtures?_*|testdata|third_party|vendor)\//;

function partsOf(file: string): RegExp | undefined {
  const name = path.basename(file);
  return addressesIn.find(([pattern]) => pattern.test(name))?.[1];
}

/** Whether a file of the repository is a lockfile, a manifest or a package manager's settings. */
export function isPackageFile(file: string): boolean {
  const name = file.slice(file.lastIndexOf('/') + 1);
  return (otherPackageFile.test(file) || anyFileWithAddresses.test(name)) && !sampleFolder.test(file);
}

/** Returns entries for `hosts`. A git address counts as https, since the sandbox has no key for ssh. */
export function hostsInFile({ path: file, text }: TextFile): string[] {
  if (/go\.mod$|proj$/.test(file)) return [];
  const parts = text.replace(/<!--[^]*?-->/g, '').match(partsOf(file) ?? anyLine) ?? [];
  const addresses = parts.flatMap((part) => [
    ...part.replace(/\s#.*/g, '').matchAll(/\b(https?|ssh|git)\\?:\/\/(?:[^\s/"']*@)?([\w.-]+)(:\d+)?/g),
  ]);
  const origins = addresses.map(([, scheme = '', host = '', port = '']) =>
    scheme.startsWith('http') ? `${scheme}://${host}${port}` : `https://${host}`,
  );
  return [...new Set(origins)]
    .flatMap(hostOfUrl)
    .flatMap((entry) => [entry, ...words(redirects.get(parseHost(entry).host) ?? '')].map(withPort));
}

const withPort = (entry: string) => (entry.includes(':') ? entry : `${entry}:443`);

/** A repository can come from anyone, so its files open no port of this machine and no bare address. */
export function isNamedHost(entry: string): boolean {
  const { host } = parseHost(entry);
  return host !== 'localhost' && isIP(host) === 0;
}
