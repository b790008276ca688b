import { hasGeneratedMark } from '../../support/generated.ts';
import { isVendored } from './conventions.ts';
import type { ChangeFile } from './types.ts';
import { oldPathOf, type Versions } from './versions.ts';

const generatedPath =
  /(^|\/)_*generated_*\/|[._](gen|generated|pb|pb\.gw|g|designer)\.\w+$|_pb2(_grpc)?\.pyi?$/i;
const bundlePath = /(^|\/)(dist\/|\.pnp\.)|[._]min\.\w+$/i;

/** Whether the file is vendored code or a bundle. */
export function isForeignPath(path: string): boolean {
  return isVendored(path) || bundlePath.test(path);
}

/** Only the base's version counts, because a change could give any file a generated mark or name. */
export function isGenerated({ file, old }: Versions<ChangeFile>): boolean {
  return file.change !== 'added' && (hasGeneratedMark(old) || generatedPath.test(oldPathOf(file)));
}
