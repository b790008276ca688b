import { readCargo } from './cargo.ts';
import { readGo } from './go.ts';
import { readJest } from './jest.ts';
import { readMochaCrash } from './mocha-crash.ts';
import { readMocha } from './mocha.ts';
import { readNodeSpec } from './node-spec.ts';
import { readOthers } from './others.ts';
import { readPytest } from './pytest.ts';
import { readTap } from './tap.ts';
import { readUnittest } from './unittest.ts';
import { readVitest } from './vitest.ts';

/**
 * Every reader sees every line, because a command does not say which runners it starts. `init` asks for JUnit,
 * TAP or JSON where it can, but no flag reaches a runner behind `make test` or a complex script, and cargo and
 * unittest have no such reporter.
 */
export const runners = [
  readTap,
  readNodeSpec,
  readJest,
  readVitest,
  readPytest,
  readUnittest,
  readGo,
  readCargo,
  readOthers,
  readMocha,
  readMochaCrash,
];
