// Finds or downloads a VS Code for the tests. There are two kinds, the desktop build and code-server. Each
// has `isCached`, and `get`, which throws if it cannot be installed.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { cacheFolder, findProgram } from './paths.js';

/** The oldest release that `engines.vscode` admits. */
const desktopVersion = '1.105.1';
/** Later releases ignore the address by which tests are started in the extension host. */
const codeServerVersion = '4.114.0';
const codeServerFolder = path.join(cacheFolder, `code-server-${codeServerVersion}`);
/** This file is written last, so that an interrupted download is not mistaken for a complete one. */
const completeFile = 'is-complete';
const installTimeoutMs = 15 * 60_000;

const isComplete = (folder) => existsSync(path.join(folder, completeFile));

const desktop = {
  isCached: () =>
    readdirSync(cacheFolder).some(
      (name) => name.endsWith(`-${desktopVersion}`) && isComplete(path.join(cacheFolder, name)),
    ),
  async get() {
    const xvfb = process.platform === 'linux' ? findProgram('Xvfb') : undefined;
    if (process.platform === 'linux' && !xvfb && !process.env.DISPLAY) {
      throw new Error('there is no display, and no Xvfb on PATH');
    }
    const library = await import('@vscode/test-electron');
    const program = await library.downloadAndUnzipVSCode({ version: desktopVersion, cachePath: cacheFolder });
    return { program, cli: library.resolveCliPathFromVSCodeExecutablePath(program), xvfb };
  },
  advice: 'connect to the internet and, on Linux without a display, install Xvfb (`apt-get install xvfb`)',
};

const codeServer = {
  isCached: () => isComplete(codeServerFolder),
  async get() {
    const chromium = findChromium();
    if (!isComplete(codeServerFolder)) await installCodeServer();
    return {
      chromium,
      // bin/code-server would take whichever `node` is on PATH.
      node: path.join(codeServerFolder, 'bin/node'),
      entry: path.join(codeServerFolder, 'share/code-server/out/node/entry.js'),
    };
  },
  advice:
    'put micromamba and Chromium (`apt-get install chromium`) on PATH; TFLO_TEST_CHROMIUM can name the browser',
};

export function findChromium() {
  const named = process.env.TFLO_TEST_CHROMIUM;
  const found = named ? findProgram(named) : findProgram('chromium', 'chromium-browser', 'google-chrome');
  if (found) return found;
  throw new Error(named ? `TFLO_TEST_CHROMIUM is ${named}, which is no program` : 'no Chromium is on PATH');
}

async function installCodeServer() {
  const micromamba = findProgram('micromamba');
  if (!micromamba) throw new Error('micromamba is not on PATH');
  console.log(`Installing code-server ${codeServerVersion} from conda-forge`);
  rmSync(codeServerFolder, { recursive: true, force: true });
  const source = ['--override-channels', '--channel', 'conda-forge', `code-server=${codeServerVersion}`];
  await execa(micromamba, ['create', '--yes', '--quiet', '--prefix', codeServerFolder, ...source], {
    stdin: 'ignore',
    timeout: installTimeoutMs,
  });
  writeFileSync(path.join(codeServerFolder, completeFile), '');
}

const kinds = { desktop, 'code-server': codeServer };

function kindsToTry() {
  const names = Object.keys(kinds);
  const chosen = process.env.TFLO_TEST_EDITOR;
  if (!chosen) return names.sort((a, b) => kinds[b].isCached() - kinds[a].isCached());
  if (names.includes(chosen)) return [chosen];
  throw new Error(`TFLO_TEST_EDITOR is "${chosen}". Set it to ${names.join(' or ')}, or unset it.`);
}

async function getEditor() {
  mkdirSync(cacheFolder, { recursive: true });
  const problems = [];
  for (const kind of kindsToTry()) {
    try {
      return { kind, ...(await kinds[kind].get()) };
    } catch (error) {
      problems.push(`- ${kind}: ${error.message || error}\n  To get it, ${kinds[kind].advice}.`);
    }
  }
  throw new Error(['The editor tests need a VS Code, and none could be installed.', ...problems].join('\n'));
}

let editor;

/**
 * Resolves to `{ kind, ...paths }`. `TFLO_TEST_EDITOR` chooses the kind; otherwise a cached one is preferred.
 */
export function ensureEditor() {
  return (editor ??= getEditor());
}
