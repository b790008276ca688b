// Detects the checks of a PHP project: PHPUnit or Pest, and PHPStan.
import * as z from 'zod';
import { parseJson } from '../../support/json.ts';
import { reportFile, type DetectedChecks } from './detected-checks.ts';
import type { ProjectFiles } from './tree.ts';

const packages = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.object({ require: packages, 'require-dev': packages });
/** Earlier releases of PHPUnit take only one file. */
const firstWithManyFiles = 10;

export function detectPhp({ files, has, read }: ProjectFiles): DetectedChecks {
  const manifest = parseJson(read('composer.json'), manifestSchema);
  const needs = { ...manifest?.require, ...manifest?.['require-dev'] };
  const hasConfig = ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'].some(has);
  const folder = files.find((file) => file.endsWith('Test.php'))?.match(/^\w+(?=\/)/)?.[0];
  if (!hasConfig && folder === undefined) return { checks: {} };
  const isInstalled = Object.keys(needs).some((name) => /phpunit|testbench/.test(name));
  const program = needs['pestphp/pest'] ? 'vendor/bin/pest' : isInstalled ? 'vendor/bin/phpunit' : 'phpunit';
  const command = `${program} --do-not-cache-result --log-junit ${reportFile}`;
  const majors = needs['phpunit/phpunit']?.match(/(?<![\d.])\d+/g) ?? [];
  const takesFiles = majors.length > 0 && majors.every((major) => Number(major) >= firstWithManyFiles);
  const hasPhpstan =
    needs['phpstan/phpstan'] && ['phpstan.neon', 'phpstan.neon.dist', 'phpstan.dist.neon'].some(has);
  return {
    checks: {
      test: {
        run: hasConfig ? command : `${command} ${folder ?? ''}`,
        report: reportFile,
        ...(takesFiles && { files: `${command} {files}` }),
      },
      ...(hasPhpstan && { typecheck: 'vendor/bin/phpstan analyse --no-progress --error-format=raw' }),
    },
    ...(manifest && !has('composer.lock') && { setup: 'composer install --no-interaction' }),
  };
}
