/** The lines under `[name]` in a TOML or INI file, up to the next heading. Empty if there is none. */
export function tomlTable(text: string, name: string): string {
  return text.split(/^(?=\[)/m).find((table) => table.startsWith(`[${name}]`)) ?? '';
}
