import { ENDPOINTS, pathOf, type ComputeApi } from './api.js';
import type { GoogleClient } from './google-client.js';
import { parseReply } from './google-errors.js';

export function restSource(google: GoogleClient, endpoint: URL): ComputeApi {
  return {
    async read(request, signal) {
      const { briefFields, method, orderBy, ...whole } = ENDPOINTS[request.kind];
      const fields = (request.isBrief ? briefFields : undefined) ?? whole.fields;
      const url = new URL(pathOf(request), endpoint);
      url.searchParams.set('prettyPrint', 'false');
      if (fields) url.searchParams.set('fields', fields);
      if (orderBy) url.searchParams.set('orderBy', orderBy);
      if (request.pageToken) url.searchParams.set('pageToken', request.pageToken);
      const body = request.body && JSON.stringify(request.body);
      return parseReply(await google.fetch({ url, method, body }, signal));
    },
  };
}
