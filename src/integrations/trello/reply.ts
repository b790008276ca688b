export interface Reply {
  status: number;
  headers: Headers;
  /** Undefined if it was larger than allowed. */
  body: Uint8Array | undefined;
}

export function isSuccess({ status }: { status: number }): boolean {
  return status >= 200 && status < 300;
}

/** Stops reading, and hangs up, as soon as the body passes `maxBytes`. */
export async function readReply(response: Response, maxBytes: number): Promise<Reply> {
  const { status, headers } = response;
  const stream: AsyncIterable<Uint8Array> | Uint8Array[] = response.body ?? [];
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > maxBytes) return { status, headers, body: undefined };
    chunks.push(chunk);
  }
  return { status, headers, body: new Uint8Array(Buffer.concat(chunks)) };
}
