// Some files mix tests or check settings with code or dependencies, as package.json and Rust source do. The
// gate has to compare and restore one part without the other. This file picks the handler for such a file.
import { nameOf } from '../paths.ts';
import { composerJson, packageJson } from './package-json.ts';
import { rustSource } from './rust.ts';
import { cargoToml, pyproject, setupCfg, toxIni } from './sections.ts';
import type { Mixture } from './types.ts';

const byName = new Map([
  ['package.json', packageJson],
  ['composer.json', composerJson],
  ['pyproject.toml', pyproject],
  ['setup.cfg', setupCfg],
  ['tox.ini', toxIni],
  ['Cargo.toml', cargoToml],
]);

export function mixtureOf(path: string): Mixture | undefined {
  return path.endsWith('.rs') ? rustSource : byName.get(nameOf(path));
}
