// Separates the check settings in package.json and composer.json from the other keys. formats.ts
// explains `split` and `graft`.
import { parseJsonObject } from '../../../support/json.ts';
import type { MixedFormat } from './formats.ts';

function byKeys(settingKey: RegExp): MixedFormat {
  const pick = (manifest: Record<string, unknown>, isSetting: boolean) =>
    Object.entries(manifest).filter(([key]) => settingKey.test(key) === isSetting);
  const toComparable = (entries: [string, unknown][]) =>
    entries
      .map((entry) => JSON.stringify(entry))
      .sort()
      .join('\n');
  return {
    kind: 'setting',
    standsAlone: false,
    split(text) {
      const manifest = parseJsonObject(text || '{}');
      if (!manifest) return { part: text, rest: text };
      return { part: toComparable(pick(manifest, true)), rest: toComparable(pick(manifest, false)) };
    },
    graft(onto, from) {
      const [target, source] = [onto, from].map((text) => parseJsonObject(text || '{}'));
      if (!target || !source) return onto;
      // The key order and the indentation are kept, because a formatter may be among the checks.
      const kept = Object.entries(target).filter(([key]) => !settingKey.test(key) || key in source);
      const indent = /^[ \t]+(?=")/m.exec(onto)?.[0] ?? '';
      const text = `${JSON.stringify(Object.fromEntries([...kept, ...pick(source, true)]), null, indent)}\n`;
      return onto.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
    },
  };
}

export const packageJson = byKeys(
  /^(scripts|wireit|config|jest(-junit)?|vitest|mocha|ava|tap|jasmine|nyc|c8|tsd|eslintConfig|eslintIgnore|prettier|xo|(ts-|semi)?standard|stylelint|babel|typeCoverage|knip)$/,
);

export const composerJson = byKeys(/^scripts$/);
