#!/usr/bin/env node
import { loadCommands } from './commands/compiled.js';

await loadCommands().main(process.argv.slice(2));
