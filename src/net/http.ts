import http from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { identityCheck } from './agents.js';
import { collectAtMost } from '../support/collections.js';
import { inBackground } from '../support/deadline.js';
import { networkFailure, RequestFailure } from './request-failure.js';
import { hasMetCertificate } from './trust.js';

/** A page of 500 instances with the most metadata that GCE allows each (512 KB) stays just under this. */
const LARGEST_REPLY_MIB = 256;

/** Google compresses only for a user agent that contains the word "gzip". */
const COMMON_HEADERS = { 'accept-encoding': 'gzip', 'user-agent': 'kops-gce-dump (gzip)' };

export interface Reply {
  status: number;
  retryAfter: string | undefined;
  /** Set if a proxy would not connect us, so that the server has seen nothing. */
  isFromProxy: boolean;
  /** Already decompressed. */
  body: AsyncIterable<Buffer>;
}

export class ReplyTooLarge extends RequestFailure {}

interface RequestOptions extends Omit<https.RequestOptions, 'headers'> {
  /** Called once the request has left, or the server's certificate has been refused. */
  onConnected?: () => void;
}

/** Resolves at the reply's headers, whatever its status. */
export type Send = (headers: http.OutgoingHttpHeaders, json?: string) => Promise<Reply>;

/** Starts to connect. Nothing is sent until the function that it returns is called. */
export function openRequest(url: URL, { onConnected, ...options }: RequestOptions): Send {
  const checkServerIdentity = identityCheck(url, options.servername);
  const library = url.protocol === 'https:' ? https : http;
  const request = library.request(url, { ...options, checkServerIdentity });
  const reply = inBackground(replyTo(request, onConnected));
  return async (own, json) => {
    for (const [name, value] of Object.entries(headersFor(own, json))) request.setHeader(name, value ?? '');
    request.end(json, onConnected);
    return reply;
  };
}

function replyTo(request: http.ClientRequest, onRefusedCertificate?: () => void): Promise<Reply> {
  return new Promise((resolve, reject) => {
    let isFromProxy = false;
    request.on('proxyConnect', ({ statusCode }: { statusCode: number }) => (isFromProxy = statusCode !== 200));
    request.on('response', (response) =>
      resolve({ ...replyOf(response.statusCode, response.headers, response), isFromProxy }),
    );
    request.on('error', (error) => {
      if (hasMetCertificate(request.socket)) onRefusedCertificate?.();
      reject(networkFailure(error));
    });
  });
}

export function headersFor(own: http.OutgoingHttpHeaders, json: string | undefined): http.OutgoingHttpHeaders {
  return { ...COMMON_HEADERS, ...(json && { 'content-type': 'application/json' }), ...own };
}

export function replyOf(status: number | undefined, headers: http.IncomingHttpHeaders, raw: Reply['body']): Reply {
  // The pipeline passes errors on to the stream that it returns, where the reader meets them.
  const gzipped = headers['content-encoding'] === 'gzip';
  const body = gzipped ? pipeline(raw, createGunzip({ chunkSize: 262_144 }), () => undefined) : raw;
  return { status: status ?? 0, retryAfter: headers['retry-after'], isFromProxy: false, body };
}

export async function readBody(body: Reply['body'], mostBytes = Infinity): Promise<Buffer> {
  const bytes = await collectAtMost(body, Math.min(mostBytes, LARGEST_REPLY_MIB * 2 ** 20)).catch((error: unknown) => {
    throw networkFailure(error);
  });
  if (bytes) return bytes;
  throw new ReplyTooLarge(`the reply is larger than the limit of ${LARGEST_REPLY_MIB} MiB`, { transient: false });
}
