// The system pods' logs as the kubelet keeps them, for when the API server cannot serve them.
import { SYSTEM_NAMESPACE } from '../model/pod.js';
import { groupBy, type NonEmpty } from '../support/collections.js';
import { compareText, shellQuote } from '../support/text.js';
import { SUDO, type Command } from './script.js';
import { find, type FileSearch, type Found } from './search.js';

const FOLDER = '/var/log/pods';
/** NAMESPACE_POD_UID/CONTAINER/RUN.log, and after a rotation, a time and perhaps .gz. */
const LOG_PATH = /^[^_/]+_([^_/]+)_([^_/]+)\/([^/]+)\/(\d+)\.log(\.\d{8}-\d{6})?(?:\.gz)?$/;
/** The kubelet keeps five by default. */
const MAX_ROTATIONS = 20;

export const POD_FILES: FileSearch = {
  folder: FOLDER,
  command: find(FOLDER, `-mindepth 1 -maxdepth 3 ! -path "${FOLDER}/${SYSTEM_NAMESPACE}_*" -prune -o`),
};

export interface PodCapture extends Command {
  pod: string;
  container: string;
  previous: boolean;
}

interface Piece extends Found {
  pod: string;
  uid: string;
  container: string;
  run: number;
  rotatedAt: string | undefined;
}

/** Each container's last two runs. */
export function podCaptures(found: Found[]): PodCapture[] {
  const pieces = found.flatMap((file): Piece | [] => {
    const [, pod, uid = '', container = '', run, rotatedAt] = LOG_PATH.exec(file.below) ?? [];
    return pod ? { ...file, pod, uid, container, run: Number(run), rotatedAt } : [];
  });
  return [...groupBy(pieces, ({ pod, container }) => `${pod}/${container}`).values()].flatMap((ofContainer) => {
    // A static pod keeps its name when its manifest changes, and counts its runs anew under another uid.
    const newest = (some: Piece[]): number => some.reduce((time, { modified }) => Math.max(time, modified), 0);
    const runs = [...groupBy(ofContainer, ({ uid }) => uid).values()]
      .sort((a, b) => newest(b) - newest(a))
      .flatMap((ofUid) => [...groupBy(ofUid, ({ run }) => run).values()].sort(([a], [b]) => b.run - a.run));
    return runs.slice(0, 2).map((run, index) => captureOf(run, index > 0));
  });
}

function captureOf(run: NonEmpty<Piece>, previous: boolean): PodCapture {
  const paths = new Set(run.map(({ path }) => path));
  // While a rotated file is being compressed, it is there twice.
  const inOrder = run
    .filter(({ path }) => !paths.has(`${path}.gz`))
    .sort((a, b) => compareText(a.rotatedAt ?? '~', b.rotatedAt ?? '~'))
    .slice(-MAX_ROTATIONS);
  const reads = inOrder.map(
    ({ path }) => `${SUDO} ${path.endsWith('.gz') ? 'gzip -dc' : 'cat'} ${shellQuote(path)} || r=$?`,
  );
  const [{ pod, container }] = run;
  const size = inOrder.reduce((sum, each) => sum + each.size, 0);
  return { pod, container, previous, size, command: `(r=0; ${reads.join('; ')}; exit $r)` };
}
