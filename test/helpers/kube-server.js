// A stand-in Kubernetes API server, for faults that a real one cannot be made to show.
import { createServer } from 'node:https';
import { join } from 'node:path';
import { temporaryFolder } from './files.js';
import { listen, selfSigned, sendJson } from './servers.js';

const tls = await selfSigned(['api.internal']);
const base64 = (text) => Buffer.from(text).toString('base64');
const resource = (name, kind, namespaced = true) => ({ name, kind, namespaced, verbs: ['get', 'list'] });

const DISCOVERY = {
  '/version': { gitVersion: 'v1.34.3' },
  '/apis': {
    groups: [
      {
        preferredVersion: { groupVersion: 'apps/v1' },
        versions: [{ groupVersion: 'apps/v1beta1' }, { groupVersion: 'apps/v1' }],
      },
    ],
  },
  '/apis/apps/v1': {
    resources: [resource('deployments', 'Deployment'), resource('controllerrevisions', 'ControllerRevision')],
  },
  '/apis/apps/v1beta1': { resources: [resource('deployments', 'Deployment'), resource('widgets', 'Widget', false)] },
  '/api/v1': {
    resources: [
      ...[
        resource('namespaces', 'Namespace', false),
        resource('nodes', 'Node', false),
        resource('pods', 'Pod'),
        resource('pods/log', 'Pod'),
      ],
      ...[
        resource('secrets', 'Secret'),
        resource('configmaps', 'ConfigMap'),
        { name: 'bindings', namespaced: true, verbs: ['create'] },
      ],
    ],
  },
};

/** These are offered only where a test has such objects. */
function discoveryOf({ events, poddisruptionbudgets }) {
  const discovery = structuredClone(DISCOVERY);
  discovery['/readyz'] = {};
  if (events) discovery['/api/v1'].resources.push(resource('events', 'Event'));
  if (poddisruptionbudgets) {
    discovery['/apis'].groups.push({ versions: [{ groupVersion: 'policy/v1' }] });
    discovery['/apis/policy/v1'] = { resources: [resource('poddisruptionbudgets', 'PodDisruptionBudget')] };
  }
  return discovery;
}

export const object = (path, fields) => {
  const [name, namespace] = path.split('/').reverse();
  return { ...fields, metadata: { name, namespace, managedFields: [{}], ...fields?.metadata } };
};

export const pod = (path, nodeName = 'n1', more = {}) =>
  object(path, { spec: { nodeName, containers: [{ name: 'app' }] }, ...more });

export const node = (name, { address, type = 'ExternalIP', ready = true, role = 'node', ...fields } = {}) =>
  object(name, {
    metadata: { labels: { [`node-role.kubernetes.io/${role}`]: '' } },
    status: {
      addresses: address ? [{ type, address }] : [],
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'Unknown' }],
    },
    ...fields,
  });

export const refuse = (response, code, more, headers) => (
  sendJson(response, code, { kind: 'Status', code, message: `refused with ${code}`, ...more }, headers),
  true
);

/** `objects` maps a resource's name to its items. `intercept(call, response)` may answer, or hang, by returning true. */
export async function startKube(
  t,
  cluster,
  objects = {},
  { intercept, pageSize = 500, user = { token: 'kube-token' }, clientCa, logOf } = {},
) {
  const all = { namespaces: [object('default'), object('shop')], ...objects };
  const discovery = discoveryOf(all);
  const calls = [];
  const server = createServer({ ...tls, ca: clientCa, requestCert: Boolean(clientCa) }, async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, 'https://localhost');
    const call = { path, query, method: request.method, authorization: request.headers.authorization };
    calls.push(call);
    if (await intercept?.(call, response)) return;
    if (discovery[path]) return sendJson(response, 200, discovery[path]);
    const [, namespace, name, podName] =
      /^\/api(?:s\/[\w.]+)?\/v1\w*(?:\/namespaces\/([^/]+))?\/(\w+)(?:\/([^/]+)\/log)?$/.exec(path);
    if (podName && query.has('previous') && !podName.includes('restarted')) return refuse(response, 400);
    if (podName)
      return response.end(logOf?.(podName) ?? `${query.has('previous') ? 'previous ' : ''}log of ${podName}\n`);
    const items = (all[name] ?? []).filter(({ metadata }) => !namespace || metadata.namespace === namespace);
    const start = Number(query.get('continue'));
    const end = start + Math.min(pageSize, Number(query.get('limit')));
    sendJson(response, 200, {
      items: items.slice(start, end),
      metadata: { resourceVersion: '7', continue: end < items.length ? String(end) : undefined },
    });
  });
  const port = await listen(t, server);
  const entry = {
    server: `https://127.0.0.1:${port}`,
    'certificate-authority-data': base64(tls.cert),
    'tls-server-name': 'api.internal',
  };
  const config = {
    contexts: [{ name: cluster, context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster: entry }],
    users: [{ name: 'u', user }],
  };
  const folder = temporaryFolder(t, { config: JSON.stringify(config) });
  return { calls, config, folder, server, KUBECONFIG: join(folder, 'config') };
}
