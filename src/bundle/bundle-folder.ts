import { mkdtemp, readdir, realpath, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { analyzeFolder } from '../analyze/analyze-folder.js';
import type { Analysis } from '../diagnose/finding.js';
import { packFolder } from '../folder/archive.js';
import { readManifest } from '../folder/read-manifest.js';
import { openWithManifest } from '../folder/reader.js';
import { asJson, FolderWriter } from '../folder/writer.js';
import { jsonChunks } from '../model/json-writer.js';
import {
  BUNDLE_FILE,
  MANIFEST_FILE,
  type LeftOut,
  type Manifest,
  type Redaction,
  type Written,
} from '../model/manifest.js';
import { withScope } from '../support/deadline.js';
import { DumpError, expectedFailure } from '../support/errors.js';
import { checkReplaceable, replaceFile, unwritable } from '../support/files.js';
import { copyFiles, listFiles } from './copy-folder.js';
import { findAliases } from './find-aliases.js';

export interface BundleOptions {
  /** The archive to write, a `.tar.gz`. It may not be inside the folder. */
  out: string;
  /** Also replace the project, the cluster, the machines, and public and e-mail addresses with aliases. @default false */
  anonymize?: boolean | undefined;
  /** Cancels the work, and leaves no archive. The call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface BundleResult {
  /** How many files the archive holds. */
  files: number;
  /** These two name files as the archive does. */
  redactions: Redaction[];
  leftOut: LeftOut[];
  /** With `anonymize`, the file beside the archive that says what each alias stands for. */
  aliasesFile: string | undefined;
}

/** Saves an analysis into a folder. Reports are a layer above this one. */
export type SaveAnalysis = (analysis: Analysis, writer: FolderWriter) => Written[];

export function makeBundle(
  dir: string,
  { out, anonymize, signal: given }: BundleOptions,
  saveAnalysis: SaveAnalysis,
): Promise<BundleResult> {
  return withScope({ signal: given }, async (signal) => {
    // A damaged manifest is copied as any other text is.
    const folder = await openWithManifest(
      dir,
      await readManifest(dir).catch((error: unknown) => void expectedFailure(error)),
    );
    await checkDestination(dir, out);
    const { paths, leftOut: skipped } = await listFiles(folder);
    const aliases = anonymize ? await findAliases(folder, [...paths, MANIFEST_FILE], signal) : undefined;
    const alias = aliases?.apply ?? ((path: string) => path);

    // An entry of a tar starts with its size, so the copy is made first. It is beside the archive, as /tmp may be memory.
    const workplace = await mkdtemp(join(dirname(out), `.${basename(out)}-`));
    const writer = await FolderWriter.open(join(workplace, 'copy'), { redacts: true, rewrite: aliases?.apply });
    const orThrow = (...records: Written[]): void => {
      for (const { error } of records) if (error) throw unwritable(out, error);
    };
    try {
      const copied = await copyFiles(paths, { folder, writer, rename: alias, signal });
      const leftOut = [
        ...skipped,
        ...[...copied].flatMap(([file, { leftOut: reason }]) => (reason ? { file, reason } : [])),
      ];
      if (folder.manifest) orThrow(writer.replace(MANIFEST_FILE, asJson(withNewSizes(folder.manifest, copied))));
      const redactions = writer.redactions();
      orThrow(
        writer.replace(
          BUNDLE_FILE,
          asJson({ format: 'kops-gce-dump/bundle', version: 1, anonymized: Boolean(aliases), redactions, leftOut }),
        ),
      );
      orThrow(...saveAnalysis(await analyzeFolder(writer.dir, { signal }), writer));
      writer.close();

      const packed = await filesIn(writer.dir);
      await packFolder(writer.dir, packed, join(workplace, 'archive'), signal).catch((error: unknown) => {
        signal.throwIfAborted();
        throw unwritable(out, error);
      });
      const aliasesFile = aliases && `${out.replace(/\.(tar\.gz|tgz)$/, '')}.aliases.json`;
      if (aliasesFile) await saveAliases(aliasesFile, aliases.mapping);
      await rename(join(workplace, 'archive'), out);
      return { files: packed.length, redactions, leftOut: writer.redact(leftOut), aliasesFile };
    } finally {
      writer.close();
      await rm(workplace, { recursive: true, force: true });
    }
  });
}

async function checkDestination(dir: string, out: string): Promise<void> {
  if (!out)
    throw new DumpError('USAGE', 'No archive was named.', { hint: 'Give one with --out, such as --out logs.tar.gz.' });
  await checkReplaceable(out);
  if (/^\.\.(\/|$)/.test(relative(await realpath(dir), await realpath(dirname(out))))) return;
  throw new DumpError('USAGE', `${out} would be inside ${dir}, which is never changed.`, {
    hint: 'Give --out a path outside it.',
  });
}

function withNewSizes(manifest: Manifest, copied: Map<string, Written>): Manifest {
  const nodes = manifest.nodes.map((node) => ({
    ...node,
    files: node.files.map((file) => {
      const { size = file.size, leftOut } = copied.get(`${node.folder}/${file.name}`) ?? {};
      return leftOut ? { ...file, size, whole: false, status: 'trimmed' as const, error: leftOut } : { ...file, size };
    }),
  }));
  return { ...manifest, nodes, redacted: true };
}

async function filesIn(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(dir, join(parentPath, name)))
    .sort();
}

function saveAliases(path: string, mapping: Map<string, string>): Promise<void> {
  const aliases = [...mapping].map(([real, alias]) => ({ alias, real }));
  return replaceFile(path, jsonChunks({ format: 'kops-gce-dump/aliases', version: 1, aliases }, 2), 0o600);
}
