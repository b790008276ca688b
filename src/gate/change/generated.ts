import { hasGeneratedMark } from '../../support/generated.ts';
import { isVendored } from './conventions.ts';
import type { ChangeFile } from './types.ts';
import type { Versions } from './versions.ts';

const generatedPath =
  /(^|\/)(dist|_*generated_*)\/|[._](min|gen|generated|pb|pb\.gw|g|designer)\.\w+$|_pb2(_grpc)?\.pyi?$|(^|\/)\.pnp\./i;

export function isForeignPath(path: string): boolean {
  return isVendored(path) || generatedPath.test(path);
}

/** Putting the mark on a file that was written by hand does not make it generated. */
export function isGenerated({ file, old, now }: Versions<ChangeFile>): boolean {
  return hasGeneratedMark(file.change === 'added' ? now : old);
}
