// Finds what a person should know about a change before it is merged: a new dependency, or a mass deletion.
import type { ConductorSettings } from '../../model/conductor-settings.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import { parseJsonObject } from '../../support/json.ts';
import { oneLine, plural } from '../../support/text.ts';

/** Returns the names of the dependencies in a manifest's text. */
type DependencyReader = (text: string) => string[];

const captures = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].flatMap(([, name]) => name ?? []);

/** Reads the keys of the JSON manifest's sections whose names match. */
const jsonReader =
  (section: RegExp): DependencyReader =>
  (text) =>
    Object.entries(parseJsonObject(text) ?? {}).flatMap(([key, value]) =>
      section.test(key) && typeof value === 'object' && value ? Object.keys(value) : [],
    );

/** Reads the dependency tables of Cargo and Poetry, and the requirement lists of other Python tools. */
const tomlReader: DependencyReader = (text) =>
  text.split(/^(?=\[[\w."' ()=-]+\]\s*$)/m).flatMap((table) => {
    const [, heading = '', dependencyInHeading] =
      /^\[(.*?(?:dependencies|dependency-groups|packages))(?:\.([\w-]+))?\]/.exec(table) ?? [];
    const requirements = (lists: string[]) =>
      lists.flatMap((listPattern) => captures(listPattern, /(?:^|,)\s*(?:#.*\s*)*["']([\w.-]+)/g));
    const listPattern = String.raw`\s*=\s*\[((?:"[^"\n]*"|'[^'\n]*'|[^\]"'])*)\]`;
    if (dependencyInHeading !== undefined) return [dependencyInHeading];
    if (/optional-dependencies|dependency-groups/.test(heading))
      return requirements(captures(table, new RegExp(`^[\\w-]+${listPattern}`, 'gm')));
    return heading
      ? captures(table, /^"?([\w-]+)"?(?:\.\w+)?\s*=/gm)
      : requirements(captures(table, new RegExp(`^(?:dev-)?dependencies${listPattern}`, 'gm')));
  });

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
