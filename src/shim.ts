#!/usr/bin/env node
import { standInForKops } from './commands/shim/stand-in.js';

await standInForKops(process.argv.slice(2));
