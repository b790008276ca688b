/** Returns the entry for a list of hosts that allows an address such as `https://example.com:8443/v1`, if it is one. */
export function hostOfUrl(address: string | undefined): string[] {
  const url = address !== undefined && URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname) return [];
  return [`${url.hostname}:${url.port || (url.protocol === 'http:' ? '80' : '443')}`];
}
