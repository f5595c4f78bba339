#!/usr/bin/env node
import { main } from './commands/main.js';

void main(process.argv.slice(2));
