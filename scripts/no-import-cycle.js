// An ESLint rule against import cycles. Unlike eslint-plugin-import's no-cycle, it counts imports of types too.
import { readFileSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

const cache = new Map();

export const noImportCycle = {
  create: ({ cwd, filename, sourceCode, report }) => ({
    Program() {
      for (const { path, position } of importsIn(sourceCode.text, filename)) {
        const chain = findChain(path, filename);
        if (!chain) continue;
        const cycle = [filename, ...chain].map((file) => relative(cwd, file)).join(' -> ');
        report({ loc: sourceCode.getLocFromIndex(position), message: `Import cycle: ${cycle}` });
      }
    },
  }),
};

/** The shortest chain of imports between two files, both included. A Map's iterator also visits what is added to it. */
function findChain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, chain] of chains) {
    if (file === to) return chain;
    for (const { path } of importsOfFile(file)) if (!chains.has(path)) chains.set(path, [...chain, path]);
  }
  return undefined;
}

/** An editor keeps ESLint running, so the cache is checked against the file's time. */
function importsOfFile(file) {
  const modifiedAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (modifiedAt === undefined) return [];
  if (cache.get(file)?.modifiedAt !== modifiedAt)
    cache.set(file, { modifiedAt, imports: importsIn(readFileSync(file, 'utf8'), file) });
  return cache.get(file).imports;
}

function importsIn(text, file) {
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName, pos }) => ({ path: resolve(dirname(file), fileName.replace(/\.js$/, '.ts')), position: pos }));
}
