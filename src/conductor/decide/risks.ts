// Finds what a person should know about a change before it is merged: a new dependency, or a mass deletion.
import type { ConductorSettings } from '../../model/conductor-settings.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import { parseJsonObject } from '../../support/json.ts';
import { oneLine, plural } from '../../support/text.ts';
import { tomlTable } from '../../support/toml.ts';

/** Returns the names of the dependencies in a manifest's text. */
type DependencyReader = (text: string) => string[];

const captures = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].flatMap(([, name]) => name ?? []);

const entriesOf = (value: unknown): [string, unknown][] =>
  typeof value === 'object' && value ? Object.entries(value) : [];

/** Reads the keys of the JSON manifest's sections whose names match. */
const jsonReader =
  (section: RegExp): DependencyReader =>
  (text) =>
    entriesOf(parseJsonObject(text)).flatMap(([key, value]) =>
      section.test(key) ? entriesOf(value).map(([name]) => name) : [],
    );

/** Reads the dependency tables of Cargo, Poetry and Pipenv, and the requirement lists of other Python tools. */
const tomlReader: DependencyReader = (text) => dependenciesBelow(tomlTable(text));

function dependenciesBelow(table: unknown): string[] {
  const requirements = (list: unknown) =>
    [list].flat().flatMap((each) => (typeof each === 'string' ? captures(each, /^([\w.-]+)/g) : []));
  return entriesOf(table).flatMap(([key, value]) => {
    if (!/dependencies$|^dependency-groups$|^(dev-)?packages$/.test(key)) return dependenciesBelow(value);
    if (Array.isArray(value)) return key.endsWith('packages') ? [] : requirements(value);
    return entriesOf(value).flatMap(([name, each]) =>
      Array.isArray(each) && key !== 'dependencies' ? requirements(each) : [name],
    );
  });
}

const manifests: [name: RegExp, read: DependencyReader][] = [
  [/^package\.json$/, jsonReader(/^(dev|peer|optional)?dependencies$/i)],
  [/^composer\.json$/, jsonReader(/^require(-dev)?$/)],
  [/^requirements.*\.(txt|in)$/, (text) => captures(text, /^\s*(?:-e\s+)?([a-z0-9][\w.:/+-]*)/gim)],
  [/^(pyproject\.toml|Cargo\.toml|Pipfile)$/, tomlReader],
  [/^go\.mod$/, (text) => captures(text, /^(?:require)?[ \t]+(\S+) v\d\S*[ \t\r]*$/gm)],
  [/^Gemfile$/, (text) => captures(text, /^\s*gem\s+["']([^"']+)/gm)],
  [/^pom\.xml$/, (text) => captures(text, /<artifactId>([^<]+)/g)],
  [/^build\.gradle(\.kts)?$/, (text) => captures(text, /["']([\w.-]+:[\w.-]+)(?::[^"'\n]*)?["']/g)],
  [/\.(cs|fs)proj$/, (text) => captures(text, /<PackageReference\s+Include="([^"]+)/g)],
];

const readerOf = (path: string) => manifests.find(([name]) => name.test(path.split('/').at(-1) ?? ''))?.[1];

export function isManifest(path: string): boolean {
  return readerOf(path) !== undefined;
}

interface Manifest {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export function risksOf(
  files: readonly ChangedFile[],
  changedManifests: readonly Manifest[],
  { newDependencies, deletedFiles, deletedLines }: ConductorSettings['escalate'],
): string[] {
  const namesIn = (side: 'before' | 'after') =>
    changedManifests.flatMap((each) => readerOf(each.path)?.(each[side] ?? '') ?? []);
  const namesBefore = new Set(namesIn('before').map((name) => name.toLowerCase()));
  const added = [...new Set(namesIn('after'))].filter((name) => !namesBefore.has(name.toLowerCase()));
  const gone = files.filter(({ change }) => change === 'deleted').length;
  const lost = files.reduce((sum, file) => sum + file.removed - file.added, 0);
  const isMass = (deletedFiles > 0 && gone >= deletedFiles) || (deletedLines > 0 && lost >= deletedLines);
  const noun = added.length === 1 ? 'a dependency' : 'dependencies';
  return [
    newDependencies && added.length > 0 && `It adds ${noun}: ${oneLine(added.join(', '), 300)}.`,
    isMass &&
      `It deletes ${plural(gone, 'file')}, and removes ${plural(Math.max(lost, 0), 'line')} more than it adds.`,
  ].filter((risk) => risk !== false);
}
