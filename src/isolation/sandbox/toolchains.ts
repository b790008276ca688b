// Finds the folders that a sandboxed process must be able to read in order to run the user's programs.
import { closeSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../model/ports/processes.ts';
import { splitCommands } from '../../support/shell.ts';
import { covers, statOf, traceLinks } from './mounts.ts';
import { expandPath, type Places } from './places.ts';
import { absolutePathsIn, entriesOf, findUserPaths, words } from './user-paths.ts';

export const systemFolders = [
  ...words(`
    /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix/store /gnu/store /run/current-system
    /run/opengl-driver /home/linuxbrew/.linuxbrew /var/cache/fontconfig`),
  ...words('ca-certificates dpkg gems ghc locales php texmf').map((name) => `/var/lib/${name}`),
  // These are macOS's. All of the user's files are below /System/Volumes too, so /System is not shown whole.
  ...words(`
    /System/Library /System/Applications /System/Cryptexes /System/iOSSupport /System/Volumes/Preboot /Library
    /Applications /private/etc /private/var/select`),
  ...words('dyld oah timezone xcode_select_link').map((name) => `/private/var/db/${name}`),
];

/** Version managers and toolchains, which are shown whole, although many of them are git clones. */
const toolchainFolders = `
  $NVM_DIR ~/.nvm ~/.config/nvm $FNM_DIR ~/.fnm ~/.local/share/fnm $VOLTA_HOME ~/.volta $NODENV_ROOT ~/.nodenv
  $ASDF_DIR $ASDF_DATA_DIR ~/.asdf $MISE_DATA_DIR ~/.local/share/mise $PYENV_ROOT ~/.pyenv $VIRTUAL_ENV $CONDA_PREFIX
  $RUSTUP_HOME ~/.rustup $GOROOT ~/sdk/go1* $GOENV_ROOT ~/.goenv $JAVA_HOME $SDKMAN_DIR ~/.sdkman ~/.jenv ~/.jdks
  $ANDROID_HOME $ANDROID_SDK_ROOT $RBENV_ROOT ~/.rbenv $rvm_path ~/.rvm ~/.rubies $DOTNET_ROOT ~/.dotnet ~/.ghcup
  $FLUTTER_ROOT $HOMEBREW_PREFIX ~/.linuxbrew`;

/** Libraries, the files that choose a version, and the certificates that tools trust. */
const otherFiles = `
  $LD_LIBRARY_PATH $NODE_PATH $GEM_HOME $GEM_PATH ~/.gem/ruby ~/.local/share/gem/ruby ~/.local/lib ~/.tool-versions
  ~/.asdfrc ~/.nvmrc ~/.node-version ~/.python-version ~/.ruby-version ~/.m2/toolchains.xml $PUPPETEER_EXECUTABLE_PATH
  $NODE_EXTRA_CA_CERTS $SSL_CERT_FILE $SSL_CERT_DIR $NIX_SSL_CERT_FILE $REQUESTS_CA_BUNDLE $CURL_CA_BUNDLE
  $AWS_CA_BUNDLE $GIT_SSL_CAINFO $DENO_CERT`;

/** A folder with a `bin` is an installation if it also has one of these. `~/go` and `~/.cargo` have none. */
const installationMarks = words('lib lib64 libexec codex-package.json');

/** With one of these it is a toolchain, even inside a project. */
const toolchainMarks = words(
  'pyvenv.cfg bin/pydoc3 conda-meta pkg/tool lib/rustlib lib/jrt-fs.jar include/node bin/cache/dart-sdk',
);

/** Folders in the home folder that hold much besides any one program. */
const generalFolders = words('.local/share .config .cache Library Desktop Documents Downloads');

const binFolder = /^(s?bin|condabin|shims)$/;
const scriptFile = /\.([cm]?js|py|rb|jar|phar)$/;
const pathInScript =
  /(?<=["'])(?:~|\$HOME|\$\{HOME\})?\/[^"'\n$]+(?=["'])|(?<=^#!|[\s=])(?:~|"?\$\{?HOME\}?"?)?\/[^\s"';)]+/g;
const maxWrapperBytes = 8192;
const maxDepth = 4;

/** What the programs in a folder need, by the folder and the time of its last change. */
const scanned = new WeakMap<Places, Map<string, string[]>>();

export function findToolchains(env: Environment, places: Places): string[] {
  const whole = findUserPaths(toolchainFolders, env).filter((each) => mayShow(each, places));
  const pythons = whole.flatMap((folder) => installationOf(path.join(folder, 'bin/python'), places));
  return [
    ...absolutePathsIn(env.PATH)
      // WSL puts thousands of Windows programs on PATH. They are slow to list, and cannot run in the sandbox.
      .filter((folder) => !env.WSL_DISTRO_NAME || !/^\/mnt\/[a-z]\//.test(folder))
      .flatMap((folder) => neededByFolder(folder, places)),
    ...[...whole, ...pythons, ...findUserPaths(otherFiles, env).filter((each) => mayShow(each, places))],
    ...['CHROME_BIN', 'CHROME_PATH', 'PUPPETEER_EXECUTABLE_PATH'].flatMap((name) =>
      absolutePathsIn(env[name]).flatMap((browser) => installationOf(browser, places)),
    ),
  ];
}

/** Returns what the programs need that a command line from the settings names by an absolute or `~` path. */
export function programsNamedIn(commandLine: string, places: Places): string[] {
  return splitCommands(commandLine)
    .commands.flat()
    .flatMap((word) => programAt(word.replace(/^\w+=/, ''), places))
    .flatMap((program) => installationOf(program, places));
}

function programAt(written: string, places: Places): string[] {
  if (!/^(~|\$HOME|\$\{HOME\})?\//.test(written)) return [];
  const file = expandPath(written, places);
  const found = statOf(file);
  return found?.isFile() && (found.mode & 0o111 || scriptFile.test(file)) ? [file] : [];
}

function neededByFolder(folder: string, places: Places): string[] {
  const found = statOf(folder);
  if (!found || isPlanted(folder, places)) return [];
  const { realPath } = traceLinks(folder);
  if (isSystem(realPath) && !realPath.includes('/local/')) return isSystem(folder) ? [] : [folder];
  const known = scanned.get(places) ?? new Map<string, string[]>();
  const key = `${folder} ${realPath} ${found.mtimeMs}`;
  const needed = known.get(key) ?? scanFolder(folder, realPath, places);
  scanned.set(places, known.set(key, needed));
  return needed;
}

function scanFolder(folder: string, realPath: string, places: Places): string[] {
  const isShownWhole = mayShow(folder, places) && !holdsProjects(realPath);
  const whole = isShownWhole ? [folder, installationAround(realPath, places) ?? folder] : [];
  const forPrograms = entriesOf(folder)
    .flatMap(({ name }) => programAt(path.join(folder, name), places))
    .filter((program) => mayShow(program, places))
    .flatMap((program) => installationOf(program, places).filter((each) => belongsTo(program, each, places)))
    // A folder that is shown whole shows its own files.
    .filter((each) => !isShownWhole || path.dirname(traceLinks(each).realPath) !== realPath);
  return [...new Set([...whole, ...forPrograms])];
}

const libraryFile = /\.(so(\.\d+)*|dylib|dll|pak|jar)$|^package\.json$/;

/**
 * People link a loose script into PATH from anywhere, such as ~/Dropbox. So the folder in which a program lies counts as
 * the program's own only if it is a `bin` folder, is named after the program, or holds libraries.
 */
function belongsTo(program: string, shown: string, { homes }: Places): boolean {
  const { realPath } = traceLinks(program);
  if (shown !== path.dirname(realPath) || binFolder.test(path.basename(shown))) return true;
  const belowHome = path.relative(homes.find((home) => covers(home, shown)) ?? '/', shown).toLowerCase();
  const isNamedAfter = (file: string) => belowHome.includes(path.parse(file).name.toLowerCase());
  return (
    [program, realPath].some(isNamedAfter) || entriesOf(shown).some(({ name }) => libraryFile.test(name))
  );
}

function holdsProjects(folder: string): boolean {
  return entriesOf(folder).some(
    (entry) => entry.isDirectory() && statOf(path.join(folder, entry.name, '.git')),
  );
}

/** Returns a program or script with the rest of its files, its interpreter, and the programs that it wraps. */
export function installationOf(program: string, places: Places, depth = 0): string[] {
  const { realPath } = traceLinks(program);
  if (depth > maxDepth || !statOf(realPath)?.isFile() || isPlanted(program, places)) return [];
  if (isSystem(program) && isSystem(realPath) && !realPath.includes('/local/')) return [];
  const around = installationAround(path.dirname(realPath), places);
  const started = (readWrapper(realPath).match(pathInScript) ?? [])
    .flatMap((written) => programAt(written.replaceAll('"', ''), places))
    .filter((file) => file !== program && mayShow(file, places));
  const python = around === undefined || depth === maxDepth ? [] : pythonOf(around);
  return [
    ...[program, ...(around === undefined ? [] : [around])],
    ...[...new Set(started)].flatMap((file) => installationOf(file, places, depth + 1)),
    ...python.flatMap((file) => installationOf(file, places, maxDepth)),
  ];
}

/** The Python from which a virtual environment was made. */
function pythonOf(folder: string): string[] {
  const home = /^home *= *(\/.*)$/m.exec(readStart(path.join(folder, 'pyvenv.cfg')))?.[1];
  return home === undefined ? [] : [path.join(folder, 'bin/python'), path.join(home, 'python3')];
}

/** Returns the lines of a script that say what it starts: the first, and a shell's `exec`, `"$@"` and assignments. */
function readWrapper(file: string): string {
  const [first = '', ...rest] = readStart(file).split('\n');
  if (!first.startsWith('#!')) return '';
  const starting = /sh\b/.test(first) ? rest.filter((line) => /^\w+=|\bexec\b|\$\{?[@*]/.test(line)) : [];
  return [first, ...starting].join('\n');
}

function readStart(file: string): string {
  if (!statOf(file)?.isFile()) return '';
  const bytes = Buffer.allocUnsafe(maxWrapperBytes);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    return bytes.toString('utf8', 0, readSync(descriptor, bytes));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** A program's libraries are beside it, beside its `bin` folder, or elsewhere in the same `node_modules`. */
function installationAround(folder: string, places: Places): string | undefined {
  if (isSystem(folder)) return undefined;
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  const parent = path.dirname(folder);
  const has = (name: string) => statOf(path.join(parent, name)) !== undefined;
  const isBin = binFolder.test(path.basename(folder));
  const isToolchain = isBin && toolchainMarks.some(has);
  if (packages !== undefined || isToolchain)
    return [packages ?? parent].find((each) => mayShow(each, places));
  const candidates = isBin && installationMarks.some(has) ? [parent, folder] : [folder];
  return candidates.find(
    (each) => mayShow(each, places) && !isInProject(each, places) && !holdsProjects(each),
  );
}

/** A home folder that is itself kept in git does not make a project of everything in it. */
function isInProject(folder: string, places: Places): boolean {
  if (['/', ...places.homes, ...places.temporary].includes(folder)) return false;
  return statOf(path.join(folder, '.git')) !== undefined || isInProject(path.dirname(folder), places);
}

function isSystem(folder: string): boolean {
  return systemFolders.some((system) => covers(system, folder));
}

/** A sandboxed process could have made such a file, or a link on the way to it, so it must not decide what is shown. */
export function isPlanted(file: string, { tfloHome, writable }: Places): boolean {
  const { realPath, links } = traceLinks(file);
  const steps = [realPath, ...links.map((link) => link.path)];
  return [tfloHome, ...writable].some((folder) => steps.some((step) => covers(folder, step)));
}

/** Refuses a folder that holds much else, and anything in the checkout except installed packages. */
export function mayShow(folder: string, { homes, checkouts, tfloHome, temporary }: Places): boolean {
  const { realPath } = traceLinks(folder);
  const general = homes.flatMap((home) => generalFolders.map((name) => path.join(home, name)));
  if ([...general, ...checkouts, ...temporary, tfloHome].some((each) => covers(realPath, each))) return false;
  if (covers(tfloHome, realPath)) return false;
  const isVirtualEnvironment = statOf(path.join(realPath, 'pyvenv.cfg')) !== undefined;
  const isInstalled = isVirtualEnvironment || /\/node_modules(\/|$)/.test(realPath);
  return isInstalled || !checkouts.some((checkout) => covers(checkout, realPath));
}
