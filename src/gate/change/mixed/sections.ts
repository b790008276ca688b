// Separates the check settings in TOML and INI files from the rest. It works on lines and not with a TOML
// parser, because a restored file must keep its comments and layout for any formatter among the checks.
// formats.ts explains `split` and `graft`.
import { countOf, readSource } from '../source.ts';
import type { MixedFormat } from './formats.ts';

interface Section {
  name: string;
  header: string;
  entries: { isSetting: boolean; text: string }[];
}

type Format = 'toml' | 'ini';
/** An empty key asks whether the section as a whole is a setting. */
type IsSetting = (section: string, key: string) => boolean;

function parse(text: string, format: Format, isSetting: IsSetting): Section[] {
  // TOML's strings and comments have the same syntax as Python's.
  const codeLines = (format === 'toml' ? readSource(text, 'python').code : text).split('\n');
  let section: Section = { name: '', header: '', entries: [] };
  const sections = [section];
  let depth = 0;
  for (const [index, line] of (text === '' ? [] : text.replace(/\n$/, '').split('\n')).entries()) {
    const code = codeLines[index] ?? '';
    const startsEntry = format === 'toml' ? depth === 0 && /^\s*\[|=/.test(code) : /^[^\s#;]/.test(code);
    if (format === 'toml') depth += countOf(code, /[[{]/g) - countOf(code, /[\]}]/g);
    const name = startsEntry ? /^\s*\[+([^\]]*)/.exec(line)?.[1]?.replace(/["'\s]/g, '') : undefined;
    const last = section.entries.at(-1);
    if (name !== undefined) sections.push((section = { name, header: `${line}\n`, entries: [] }));
    else if (!startsEntry && last) last.text += `${line}\n`;
    else {
      const key = startsEntry ? line.replace(/[=:][^]*|["'\s]/g, '') : '';
      section.entries.push({ isSetting: isSetting(section.name, key), text: `${line}\n` });
    }
  }
  return sections;
}

function textOf({ entries }: Section, isSetting: boolean): string {
  return entries.map((entry) => (entry.isSetting === isSetting ? entry.text : '')).join('');
}

function bySections(format: Format, isSetting: IsSetting, standsAlone = true): MixedFormat {
  const toComparable = (sections: Section[], wanted: boolean) =>
    sections
      .flatMap((section) => {
        const lines = textOf(section, wanted).split(/\r?\n/);
        const content = lines.filter((line) => /^\s*[^\s#;]/.test(line));
        const isWanted = content.length > 0 || (section.name && isSetting(section.name, '') === wanted);
        return isWanted ? [section.name, ...content] : [];
      })
      .join('\n');
  return {
    kind: 'setting',
    standsAlone,
    split(text) {
      const sections = parse(text, format, isSetting);
      return { part: toComparable(sections, true), rest: toComparable(sections, false) };
    },
    graft(onto, from) {
      const unused = parse(from, format, isSetting);
      const kept = parse(onto, format, isSetting).map((section) => {
        const rest = textOf(section, false);
        if (rest === '' && isSetting(section.name, '')) return '';
        const index = unused.findIndex(({ name }) => name === section.name);
        const [counterpart] = index < 0 ? [] : unused.splice(index, 1);
        return section.header + (counterpart ? textOf(counterpart, true) : '') + rest;
      });
      const added = unused.map((section) => {
        if (isSetting(section.name, ''))
          return section.header + section.entries.map(({ text }) => text).join('');
        return textOf(section, true) && section.header + textOf(section, true);
      });
      return [...kept, ...added].join('');
    },
  };
}

const dependencyKey = /^(deps|extras|requires|dependency[-_]groups|(extra-)?dependencies)$/;
const pythonTool =
  /^tool\.(pytest(_env)?|coverage|ruff|mypy|(based)?pyright|pyrefly|ty|pylint|flake8|black|isort|bandit|pydocstyle|codespell|tox|poe|taskipy|(pdm|rye|hatch\.envs\.[^.]+)\.scripts)\./;
const iniTool =
  /^(tool:)?(pytest|flake8|mypy|coverage|isort|pylint|pycodestyle|pep8|pydocstyle|nosetests|aliases|tox|testenv)\b/;
const cargoSetting =
  /^((workspace\.)?lints|profile\.test|test|package\.autotests|(lib|bin)\.(test|doctest|harness))\./;

const dotted = (section: string, key: string) => `${section}.${key}.`.replace(/^\./, '');

export const pyproject = bySections(
  'toml',
  (section, key) => pythonTool.test(dotted(section, key)) && !dependencyKey.test(key),
);
export const cargoToml = bySections('toml', (section, key) => cargoSetting.test(dotted(section, key)), false);
export const setupCfg = bySections('ini', (name, key) => iniTool.test(name) && !dependencyKey.test(key));
export const toxIni = bySections('ini', (section, key) => section !== '' && !dependencyKey.test(key));
