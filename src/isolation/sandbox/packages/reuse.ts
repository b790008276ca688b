// Lets a worktree's cache use what the user has already downloaded, through links to the user's own caches, which the
// sandbox shows read-only.
import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, rm, symlink } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../../../support/files.ts';
import { statOf } from '../mounts.ts';
import { entriesOf } from '../user-paths.ts';

export interface Reuse {
  /** The user's folder, as for `findUserPaths`. */
  from: string;
  /** The folder in the worktree's cache. */
  to: string;
  /** The paths below `from` that get a link each. Other folders are entered. */
  linked: RegExp;
  /** A large cache is used only if the base has such a file. */
  onlyWith?: RegExp;
}

const topLevel = /^[^.]/;

export const reusable: Reuse[] = [
  { from: '$PLAYWRIGHT_BROWSERS_PATH ~/.cache/ms-playwright', to: 'built/playwright', linked: /^[a-z]/ },
  { from: '$PUPPETEER_CACHE_DIR ~/.cache/puppeteer', to: 'built/puppeteer', linked: /\// },
  { from: '$CYPRESS_CACHE_FOLDER ~/.cache/Cypress', to: 'built/cypress', linked: topLevel },
  { from: '$COREPACK_HOME ~/.cache/node/corepack', to: 'installed/corepack', linked: /\/.*\/|^\w+\.json$/ },
  { from: '$UV_PYTHON_INSTALL_DIR ~/.local/share/uv/python', to: 'installed/python', linked: topLevel },
  { from: '$PYTHONUSERBASE/lib ~/.local/lib', to: 'tools/lib', linked: /site-packages\/|^(?!python)/ },
  { from: '$MIX_HOME/archives ~/.mix/archives', to: 'tools/mix/archives', linked: topLevel },
  { from: '$MIX_HOME/elixir ~/.mix/elixir', to: 'tools/mix/elixir', linked: topLevel },
  {
    from: '$GOMODCACHE/cache/download $GOPATH/pkg/mod/cache/download ~/go/pkg/mod/cache/download',
    to: 'built/go/pkg/mod/cache/download',
    linked: /\/@v\/.*\.(zip|ziphash|mod|info)$/,
    onlyWith: /go\.mod$/,
  },
  {
    from: '$CARGO_HOME/registry/cache ~/.cargo/registry/cache',
    to: 'built/cargo/registry/cache',
    linked: /\.crate$/,
    onlyWith: /Cargo\.toml$/,
  },
  {
    from: '$CARGO_HOME/registry/index ~/.cargo/registry/index',
    to: 'built/cargo/registry/index',
    linked: /\/config\.json$|\/\.cache\/([12]|[^/]{2}\/[^/]{2}|3\/.)\//,
    onlyWith: /Cargo\.toml$/,
  },
  {
    from: '~/.m2/repository',
    to: 'built/maven',
    linked: /\.(jar|pom|zip|exe|module|gz)$|\/maven-metadata[^/]*\.xml$/,
    onlyWith: /pom\.xml$|\.gradle(\.kts)?$/,
  },
];

/** Tools rewrite these files in place, so they get copies. */
const rewritten = /\.json$|-SNAPSHOT|maven-metadata/;

/** `to` is in a folder that sandboxed processes write, so a link in place of a folder is never followed. */
export async function linkInto(from: string, to: string, linked: RegExp, below = ''): Promise<void> {
  const present = new Map(entriesOf(path.join(to, below)).map((entry) => [entry.name, entry]));
  for (const entry of entriesOf(path.join(from, below))) {
    const name = path.join(below, entry.name);
    const [source, target] = [path.join(from, name), path.join(to, name)];
    if (!linked.test(name)) {
      if (entry.isDirectory() && (await makeFolder(to, name))) await linkInto(from, to, linked, name);
    } else if (entry.isFile() && rewritten.test(name)) await copyIfNewer(source, target);
    else if (!present.has(entry.name)) await symlink(source, target);
  }
  // The user may have deleted what an earlier link leads to.
  for (const entry of present.values()) {
    const file = path.join(to, below, entry.name);
    if (entry.isSymbolicLink() && linked.test(path.join(below, entry.name)) && !statOf(file)) await rm(file);
  }
}

async function copyIfNewer(source: string, target: string): Promise<void> {
  const existing = await ifExists(lstat(target));
  if (existing && existing.mtimeMs >= (statOf(source)?.mtimeMs ?? 0)) return;
  await rm(target, { recursive: true, force: true });
  await copyFile(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}

/** Creates the folders of `relative` below `top`. Returns false if one of them is something else, such as a link. */
export async function makeFolder(top: string, relative: string): Promise<boolean> {
  let folder = top;
  for (const name of relative.split('/')) {
    folder = path.join(folder, name);
    const found = await ifExists(lstat(folder));
    if (!found) await mkdir(folder);
    else if (!found.isDirectory()) return false;
  }
  return true;
}
