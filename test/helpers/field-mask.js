// The Compute API's `fields` parameter.

function parseFields(tokens) {
  const tree = {};
  do {
    const path = (tokens.shift() ?? '').split(/[/.]/);
    if (path.some((name) => !/^(\w+|\*)$/.test(name))) throw new Error('Invalid field selection');
    const leaf = path.pop();
    const parent = path.reduce((node, name) => (node[name] ??= {}), tree);
    parent[leaf] = tokens[0] === '(' && tokens.shift() ? { ...parent[leaf], ...parseFields(tokens) } : true;
  } while (tokens.shift() === ',');
  return tree;
}

function prune(value, tree) {
  if (tree === true || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map((item) => prune(item, tree));
  const kept = Object.entries(value).filter(([key]) => Object.hasOwn(tree, key) || '*' in tree);
  return Object.fromEntries(
    kept.map(([key, item]) => [key, prune(item, Object.hasOwn(tree, key) ? tree[key] : tree['*'])]),
  );
}

/** As in the real API, a selection that leaves out `nextPageToken` loses it. */
export const selectFields = (body, fields) =>
  fields ? prune(body, parseFields(fields.match(/[(),]|[^(),\s]+/g))) : body;
