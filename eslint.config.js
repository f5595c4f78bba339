import { dirname, join, relative, sep } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { noImportCycle } from './scripts/no-import-cycle.js';

/** From the top down. A folder imports only from the rows below its own. */
const LAYERS = [
  ['commands'],
  ['report'],
  ['analyze', 'status', 'doctor', 'collect', 'bundle', 'exec'],
  ['rules'],
  ['diagnose'],
  ['facts'],
  ['logs'],
  ['open'],
  ['folder', 'remote'],
  ['access'],
  ['dump'],
  ['run'],
  ['cluster'],
  ['gce', 'kubernetes', 'ssh'],
  ['redact', 'net'],
  ['model'],
  ['support'],
];
const SOURCE = join(import.meta.dirname, 'src');

/** Entry points, and any folder that the table lacks, count as the top row. */
function placeOf(path) {
  const [folder] = relative(SOURCE, path).split(sep);
  return {
    folder,
    row: Math.max(
      LAYERS.findIndex((row) => row.includes(folder)),
      0,
    ),
  };
}

/** Paths are resolved, since a rule's folder may share its name with a layer. */
const layers = {
  create(context) {
    const own = placeOf(context.filename);
    const check = ({ source }) => {
      if (!source) return;
      if (typeof source.value !== 'string') return context.report({ node: source, message: 'Import a literal path.' });
      if (!source.value.startsWith('.')) return;
      const { folder, row } = placeOf(join(dirname(context.filename), source.value));
      if (folder !== own.folder && row <= own.row && own.row > 0)
        context.report({ node: source, message: `src/${own.folder} may import only from the layers below it.` });
    };
    return { 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check };
  },
};

export default defineConfig(
  { ignores: ['dist', 'coverage', '.tools', 'fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  {
    files: ['src/**'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
    },
  },
  { files: ['src/**'], plugins: { local: { rules: { layers } } }, rules: { 'local/layers': 'error' } },
  {
    files: ['src/**'],
    plugins: { imports: { rules: { 'no-cycle': noImportCycle } } },
    rules: { 'imports/no-cycle': 'error' },
  },
  {
    files: ['src/*/**'],
    ignores: ['src/commands/**', 'src/support/environment.ts'],
    rules: {
      'no-restricted-globals': ['error', 'process', 'console'],
      'no-restricted-imports': ['error', 'node:process'],
    },
  },
);
