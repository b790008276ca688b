import { isProse } from './conventions.ts';
import { nameOf } from './paths.ts';
import type { ChangeFile } from './types.ts';
import { oldPathOf } from './versions.ts';

/** Files that only people, git, the forge or an editor read. */
const repositoryFile =
  /^(CODEOWNERS|OWNERS|MAINTAINERS|CONTRIBUTORS|COPYING|(LICEN[CS]E|NOTICE)([-.][A-Z\d][\w.-]*)?|CITATION\.cff|renovate\.json5?|\.?codecov\.ya?ml|\.(editorconfig|gitignore|gitattributes|mailmap|git-blame-ignore-revs|nvmrc|renovaterc(\.json)?|gitlab-ci\.yml|travis\.yml|pre-commit-config\.yaml|env\.example))$/;
const repositoryFolder = /^\.(github|gitlab|circleci|vscode|idea|devcontainer|husky|changeset)\//;
const picture = /^docs?\/.*\.(png|jpe?g|gif|svg|webp)$/i;
/** A page in one of these may be a template or a prompt that the product reads. */
const productFolder = /(^|\/)(src|lib|app|pkg|internal|templates?|prompts?|content|pages)\//;

/**
 * Whether the file is certainly not part of the product. The product's data, settings and dependencies are part
 * of it.
 */
export function leavesProductAlone(file: ChangeFile): boolean {
  const isBeside = (path: string) =>
    repositoryFile.test(nameOf(path)) ||
    repositoryFolder.test(path) ||
    picture.test(path) ||
    (isProse(path) && (/^docs?\/|(^|\/)README[^/]*$/i.test(path) || !productFolder.test(path)));
  return !file.kinds.includes('code') || (isBeside(file.path) && isBeside(oldPathOf(file)));
}
