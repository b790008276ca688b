// Some files mix tests or check settings with code or dependencies, as package.json and Rust source do. The
// gate has to compare and restore one part without the other. This file picks the handler for such a file.
import { nameOf } from '../paths.ts';
import { composerJson, packageJson } from './package-json.ts';
import { rustSource } from './rust.ts';
import { cargoToml, pyproject, setupCfg, toxIni } from './sections.ts';

const byName = new Map([
  ['package.json', packageJson],
  ['composer.json', composerJson],
  ['pyproject.toml', pyproject],
  ['setup.cfg', setupCfg],
  ['tox.ini', toxIni],
  ['Cargo.toml', cargoToml],
]);

export function mixedFormatOf(path: string): MixedFormat | undefined {
  return path.endsWith('.rs') ? rustSource : byName.get(nameOf(path));
}

/** Handles one kind of mixed file. Its `part` is the tests or settings, and its `rest` is everything else. */
export interface MixedFormat {
  kind: 'test' | 'setting';
  /** Returns both parts in a form for comparing. Pass the empty text for a file that does not exist. */
  split(text: string): { part: string; rest: string };
  /** Returns `onto` with its part replaced by that of `from`. With `keepsNew`, tests that only `onto` has stay. */
  graft(onto: string, from: string, keepsNew: boolean): string;
  /** Whether the part makes a valid file without the rest. */
  standsAlone: boolean;
}
