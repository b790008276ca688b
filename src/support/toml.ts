import { parse } from 'smol-toml';

/** The table at `keys` in a TOML text. Undefined if there is none, or if the text is not valid TOML. */
export function tomlTable(text: string, ...keys: string[]): Record<string, unknown> | undefined {
  const asTable = (value: unknown) =>
    typeof value === 'object' && value ? (value as Record<string, unknown>) : undefined;
  try {
    return keys.reduce((table, key) => asTable(table?.[key]), asTable(parse(text)));
  } catch {
    return undefined;
  }
}
