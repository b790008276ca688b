import { profileOf } from '../failures.ts';

export const codexProfile = profileOf('codex');

export const doctorFix =
  'Run `codex doctor` to see what is wrong. `codex update` mends a version that is too old.';
