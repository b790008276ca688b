// Builds a commander program from the table of commands, and parses one command line with it.
import { Argument, Command, CommanderError, Option } from 'commander';
import * as z from 'zod';
import { commands, type CommandName, type CommandSpec, type FlagMeta } from '../api/commands.ts';
import { failure, type Result } from '../model/failure.ts';
import type { Streams } from './terminal.ts';

export interface ParsedCommand {
  name: CommandName;
  input: Record<string, unknown>;
  wantsJson: boolean;
}

const jsonFlag = ['--json', 'print one JSON document; progress goes to standard error'] as const;

const helpFooter = `
Exit codes:
  0  done, or nothing to do       3  escalated: a person must answer
  1  failed                       4  paused; \`tflo resume\` continues
  2  wrong usage or settings

New here? \`tflo demo\` shows a whole ticket, and \`tflo init\` sets up this repository.`;

/** Returns undefined if the arguments asked for help or the version, which commander has then printed. */
export function parseCommandLine(
  args: string[],
  { stdout, stderr }: Streams,
): Result<ParsedCommand | undefined> {
  let parsed: ParsedCommand | undefined;
  const program = new Command('tflo')
    .description(
      'Takes a ticket, has your coding agent implement it, proves the change, and opens the pull request.',
    )
    .version(TFLO_VERSION)
    .option(...jsonFlag)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: () => undefined,
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
    })
    .addHelpText('after', helpFooter);

  for (const name of Object.keys(commands) as CommandName[]) {
    const command = addCommand(program, name, commands[name]);
    command.action((...values: unknown[]) => {
      const { json, ...input } = command.opts<Record<string, unknown>>();
      for (const [index, argument] of command.registeredArguments.entries())
        input[argument.name()] = values[index];
      parsed = { name, input, wantsJson: json === true || program.opts().json === true };
    });
  }

  try {
    program.parse(args.length > 0 ? args : ['--help'], { from: 'user' });
    return parsed;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const name = args.find((arg) => !arg.startsWith('-')) ?? '';
    const cause =
      error.code === 'commander.help' ? 'no command was given' : error.message.replace(/^error: /, '');
    return failure('usage', cause, `See \`tflo ${Object.hasOwn(commands, name) ? `${name} ` : ''}--help\`.`);
  }
}

function addCommand(
  program: Command,
  name: string,
  { description, args, example, input }: CommandSpec,
): Command {
  const command = program
    .command(name)
    .description(description)
    .option(...jsonFlag)
    .addHelpText('after', `\nExample:\n  tflo ${example}`);
  const fields: Record<string, z.ZodType> = input.shape;
  for (const argument of args?.split(' ').map((notation) => new Argument(notation)) ?? []) {
    if (fields[argument.name()] instanceof z.ZodNumber) argument.argParser(Number);
    // Several words make one string, so that a sentence needs no quotes.
    if (argument.variadic)
      argument.argParser((word, earlier?: string) => (earlier ? `${earlier} ${word}` : word));
    command.addArgument(argument);
  }
  for (const field of Object.values(fields)) if (field.meta()?.flag) command.addOption(optionFor(field));
  return command;
}

function optionFor(field: z.ZodType): Option {
  const { flag, description, conflicts = [] } = field.meta() as unknown as FlagMeta;
  const option = new Option(flag, description).conflicts(conflicts);
  const isOptional = field instanceof z.ZodOptional || field instanceof z.ZodDefault;
  const value = isOptional ? field.unwrap() : field;
  if (value instanceof z.ZodEnum) option.choices(value.options.map(String));
  if (value instanceof z.ZodNumber) option.argParser(Number);
  if (value instanceof z.ZodArray) option.argParser((text, earlier?: string[]) => [...(earlier ?? []), text]);
  if (field instanceof z.ZodDefault && !option.negate) option.default(field.def.defaultValue);
  return option.makeOptionMandatory(!isOptional);
}
