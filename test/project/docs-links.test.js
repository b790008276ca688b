import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { projectRoot } from '../helpers/scratch.js';

const read = (file) => readFileSync(path.join(projectRoot, file), 'utf8');
const withoutCodeBlocks = (text) => text.replace(/^```[^]*?^```$/gm, '');
const manual = readdirSync(path.join(projectRoot, 'docs'), { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => path.join('docs', name));

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page) {
  return [...withoutCodeBlocks(read(page)).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf(page) {
  return [...withoutCodeBlocks(read(page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(
    ([, file, anchor]) => ({ file: file ? path.join(path.dirname(page), file) : page, anchor }),
  );
}

describe('the manual', () => {
  const pages = ['README.md', 'CONTRIBUTING.md', ...manual];

  it('links only to files and headings that exist', () => {
    const broken = pages.flatMap((page) =>
      linksOf(page)
        .filter(
          ({ file, anchor }) =>
            !existsSync(path.join(projectRoot, file)) || (anchor && !anchorsOf(file).includes(anchor)),
        )
        .map(({ file, anchor }) => `${page} links to ${file}#${anchor ?? ''}`),
    );
    assert.deepEqual(broken, []);
  });

  it('names only source files that exist', () => {
    const missing = pages.flatMap((page) =>
      [...read(page).matchAll(/`((?:src|scripts|media|webview-ui)\/[\w./-]+)`/g)]
        .map(([, file]) => file)
        // The rules for documents use this one as an example.
        .filter((file) => file !== 'src/a.ts' && !existsSync(path.join(projectRoot, file))),
    );
    assert.deepEqual(missing, []);
  });

  it('lists every page in its table of contents', () => {
    const listed = linksOf('docs/README.md').map(({ file }) => file);
    assert.deepEqual(
      manual.filter((page) => page !== 'docs/README.md' && !listed.includes(page)),
      [],
    );
  });
});
