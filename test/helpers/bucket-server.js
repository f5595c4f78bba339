// A stand-in for one Cloud Storage bucket, as prow fills it: logs are stored with gzip encoding.
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { listen, sendJson } from './servers.js';

const PAGE_SIZE = 3;

/** `intercept(name, response, request)` may answer in its place by returning true. A listing's name is empty. */
export function bucketHandler(objects, intercept) {
  return (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://localhost');
    const name = decodeURIComponent(pathname.replace(/^\/storage\/v1\/b\/[^/]+\/o\/?/, ''));
    if (intercept?.(name, response, request)) return;
    if (name && !(name in objects)) return sendJson(response, 404, { error: { message: 'No such object' } });
    if (name.endsWith('.log'))
      return response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(objects[name]));
    if (name) return response.end(objects[name]);
    const names = Object.keys(objects).filter((each) => each.startsWith(query.get('prefix')));
    const end = Number(query.get('pageToken')) + PAGE_SIZE;
    const items = names.slice(end - PAGE_SIZE, end).map((each) => ({ name: each, size: String(objects[each].length) }));
    sendJson(response, 200, { items, nextPageToken: end < names.length ? String(end) : undefined });
  };
}

export async function startBucket(t, objects, intercept) {
  const fetched = [];
  const noting = (name, ...rest) => (name && fetched.push(name), intercept?.(name, ...rest));
  const port = await listen(t, createServer(bucketHandler(objects, noting)));
  return { fetched, env: { STORAGE_EMULATOR_HOST: `127.0.0.1:${port}` } };
}

export const under = (prefix, files) =>
  Object.fromEntries(Object.entries(files).map(([path, contents]) => [prefix + path, contents]));
