// A fixture cannot hold the absolute paths of the project that it was recorded in, so placeholders stand for
// them.
import path from 'node:path';
import { projectRoot } from '../helpers/scratch.js';

export const fixtures = path.join(import.meta.dirname, 'fixtures');

export function placeholdersOf({ dir, env, agentFolder }) {
  return {
    '@CHECKOUT@': dir,
    '@TFLO_HOME@': env.TFLO_HOME,
    '@AGENT@': agentFolder,
    '@NODE@': process.execPath,
    '@TFLO@': projectRoot,
  };
}

export const replaceEach = (text, pairs) => pairs.reduce((all, [from, to]) => all.replaceAll(from, to), text);
