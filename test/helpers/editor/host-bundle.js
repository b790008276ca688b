// Bundles test files for the extension host, which has no loader for TypeScript or Markdown.
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { SourceMap } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { projectRoot } from './paths.js';

const forExtensionHost = {
  name: 'for-extension-host',
  setup(bundler) {
    // The host provides `vscode` through `require`. A file inside an extension's folder gets that extension's
    // API object.
    bundler.onResolve({ filter: /^vscode$/ }, () => ({ path: 'vscode', namespace: 'host' }));
    bundler.onLoad({ filter: /^vscode$/, namespace: 'host' }, () => ({
      contents: `module.exports = requireInHost('vscode');`,
    }));
    // `import.meta` must give each source file's own path, not the bundle's.
    bundler.onLoad({ filter: /\.m?[jt]s$/ }, async ({ path: file }) => {
      const meta = { dirname: path.dirname(file), filename: file, url: pathToFileURL(file).href };
      const contents = (await readFile(file, 'utf8')).replace(
        /\bimport\.meta\.(dirname|filename|url)\b/g,
        (_all, key) => JSON.stringify(meta[key]),
      );
      return { contents, loader: 'default' };
    });
  },
};

/**
 * Writes `outfile`. Returns a function that maps the bundle's positions in a stack trace back to the sources.
 */
export async function bundleTests(testFiles, outfile) {
  const imports = testFiles.map((file) => `import ${JSON.stringify(path.resolve(projectRoot, file))};`);
  await build({
    stdin: { contents: imports.join('\n'), resolveDir: projectRoot },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    loader: { '.md': 'text' },
    sourcemap: 'external',
    logLevel: 'silent',
    banner: {
      js: `const requireInHost = (await import('node:module')).createRequire(import.meta.url);`,
    },
    plugins: [forExtensionHost],
  });
  const map = new SourceMap(JSON.parse(readFileSync(`${outfile}.map`, 'utf8')));
  const address = pathToFileURL(outfile).href;
  return (stack) =>
    stack.replace(/(file:\/\/\S+):(\d+):(\d+)/g, (place, file, line, column) => {
      const { originalSource, originalLine } = file === address ? map.findEntry(line - 1, column - 1) : {};
      if (!originalSource) return place;
      return `${path.resolve(path.dirname(outfile), originalSource)}:${originalLine + 1}`;
    });
}
