// Builds dist/: the extension and the CLI, which share their chunks, the panel, the screenshot program, and the
// settings' schema.
import { chmod, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import * as esbuild from 'esbuild';

const root = import.meta.dirname;
const dist = path.join(root, 'dist');
const isDebug = process.argv.includes('--debug');
const { version } = JSON.parse(await readFile(path.join(root, 'package.json'), 'utf8'));

/** trello.js uses `import { z }`, which bundles all of zod. With `import * as z`, esbuild drops the unused parts. */
const leanZod = {
  name: 'lean-zod',
  setup(build) {
    build.onLoad({ filter: /trello\.js[\\/].*\.m?js$/ }, async ({ path: file }) => ({
      contents: (await readFile(file, 'utf8')).replace(/import \{ z \} from/, 'import * as z from'),
    }));
  },
};

/** Puppeteer needs these large packages only to download a browser, or to drive Firefox. */
const withoutDownloader = {
  name: 'without-downloader',
  setup(build) {
    const filter = /^(proxy-agent|extract-zip|tar-fs|yargs|chromium-bidi)(\/|$)/;
    build.onResolve({ filter }, ({ path: name }) => ({ path: name, namespace: 'left-out' }));
    build.onLoad({ filter: /./, namespace: 'left-out' }, () => ({ contents: 'module.exports = {};' }));
  },
};

const shared = { absWorkingDir: root, bundle: true, minify: !isDebug, logLevel: 'warning' };
const forNode = {
  ...shared,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['vscode'],
  loader: { '.md': 'text' },
  define: { TFLO_VERSION: JSON.stringify(version) },
  plugins: [leanZod],
};

// esbuild splits only ES modules, and the editor loads CommonJS. So this splits first and then converts
// each chunk. Every `import()` in the source becomes a file that is read on first use.
async function buildNodeBundles() {
  const { outputFiles } = await esbuild.build({
    ...forNode,
    entryPoints: { extension: 'src/extension.ts', cli: 'src/cli/main.ts' },
    format: 'esm',
    splitting: true,
    outdir: dist,
    chunkNames: 'chunks/[name]-[hash]',
    outExtension: { '.js': '.cjs' },
    sourcemap: isDebug && 'inline',
    write: false,
  });
  await mkdir(path.join(dist, 'chunks'), { recursive: true });
  for (const file of outputFiles) {
    const { code } = await esbuild.transform(file.text, {
      target: 'node20',
      format: 'cjs',
      supported: { 'dynamic-import': false },
      minify: !isDebug,
      sourcemap: isDebug && 'inline',
    });
    await writeFile(file.path, code);
  }
  await chmod(path.join(dist, 'cli.cjs'), 0o755);
}

function buildPanel() {
  return esbuild.build({
    ...shared,
    entryPoints: { panel: 'webview-ui/main.tsx' },
    format: 'iife',
    target: 'es2022',
    outdir: dist,
    loader: { '.ttf': 'file' },
    sourcemap: isDebug && 'inline',
  });
}

/** This program runs in the sandbox, which shows it only this one file. */
function buildCamera() {
  return esbuild.build({
    ...forNode,
    entryPoints: ['src/gate/screenshots/camera.ts'],
    format: 'cjs',
    outfile: path.join(dist, 'camera.cjs'),
    plugins: [withoutDownloader],
  });
}

async function buildSettingsSchema() {
  const { outputFiles } = await esbuild.build({
    ...forNode,
    entryPoints: ['src/settings/json-schema.ts'],
    format: 'cjs',
    write: false,
  });
  const module = { exports: {} };
  new Function('module', 'require', outputFiles[0].text)(module, createRequire(import.meta.url));
  const schema = JSON.stringify(module.exports.settingsJsonSchema(), null, 2);
  await writeFile(path.join(dist, 'tflo.schema.json'), `${schema}\n`);
}

await rm(dist, { recursive: true, force: true });
await mkdir(dist);
await Promise.all([buildNodeBundles(), buildPanel(), buildCamera(), buildSettingsSchema()]);
