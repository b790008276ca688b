// A schema reads zod's settings when it is defined, so main.ts loads this file before the program.
import * as z from 'zod';

// Compiling a schema takes longer than checking the few values that one command has.
z.config({ jitless: true });
