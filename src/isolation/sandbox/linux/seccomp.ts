// A seccomp filter that refuses the system calls for the kernel's keyring. No namespace hides the keyring of the user's
// session, and it can hold Kerberos tickets and other logins.

/** For each architecture's audit id, the numbers of `add_key`, `request_key` and `keyctl`. */
const keyringCalls: [architecture: number, calls: number[]][] = [
  [0xc000003e, [248, 249, 250, 0x400000f8, 0x400000f9, 0x400000fa]], // x86-64, and its x32 numbers
  [0x40000003, [286, 287, 288]], // x86
  [0xc00000b7, [217, 218, 219]], // arm64
  [0x40000028, [309, 310, 311]], // arm
];

type Instruction = [code: number, ifTrue: number, ifFalse: number, value: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const skipUnless = (value: number, count: number): Instruction => [0x15, 0, count, value];
const allow: Instruction = [0x06, 0, 0, 0x7fff0000];
/** The call fails with ENOSYS, as on a kernel that has no keyring. */
const refuse: Instruction = [0x06, 0, 0, 0x00050026];

const callOffset = 0;
const architectureOffset = 4;

export function seccompFilter(): Buffer {
  const program = keyringCalls.flatMap(([architecture, calls]) => {
    const checks = [load(callOffset), ...calls.flatMap((call) => [skipUnless(call, 1), refuse])];
    return [load(architectureOffset), skipUnless(architecture, checks.length), ...checks];
  });
  return Buffer.concat(
    [...program, allow].map(([code, ifTrue, ifFalse, value]) =>
      Buffer.concat([
        Buffer.from(Uint16Array.of(code).buffer),
        Buffer.of(ifTrue, ifFalse),
        Buffer.from(Uint32Array.of(value).buffer),
      ]),
    ),
  );
}
