import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { EXPLAINED_BY } from '../../src/analyze/causes.js';
import { GRADES } from '../../src/analyze/log-rule.js';
import { LOG_RULES, RULES } from '../../src/analyze/rules/index.js';
import { scanLog } from '../../src/analyze/scan/scan-log.js';
import { ROOT } from '../helpers/files.js';
import { journal } from '../helpers/logs.js';

async function gradeOf(id, text) {
  const { traces } = await scanLog([Buffer.from(text)], { program: 'any', now: 0 });
  return traces.find((trace) => trace.id === id)?.grade ?? 'ignored';
}

for (const rule of LOG_RULES) {
  test(`${rule.id} grades its examples, and has one for each of its tests`, async () => {
    assert.ok(rule.examples.ignored.length > 0);
    for (const [grade, lines] of Object.entries(rule.examples)) {
      for (const line of lines) {
        assert.equal(await gradeOf(rule.id, line), grade, line);
        assert.equal(await gradeOf(rule.id, `${journal(0, 'cron', 'started')}${line}\r\n`), grade, line);
      }
    }
    for (const grade of GRADES) {
      for (const { holds, and = [], unless } of rule[grade] ?? []) {
        const fits = (line) =>
          holds.some((literal) => line.toLowerCase().includes(literal.toLowerCase())) &&
          and.every((each) => each.test(line));
        assert.ok(rule.examples[grade].some(fits), `no ${grade} example holds ${holds[0]}`);
        for (const pattern of [...and, unless ?? /a/]) assert.doesNotMatch(pattern.flags, /[gy]/);
        for (const literal of holds) assert.match(literal, /^[ -~]{7,}$/);
      }
    }
  });
}

test('every rule in a folder is in the list, once', async () => {
  const folder = join(ROOT, 'dist/analyze/rules');
  const files = readdirSync(folder, { recursive: true }).filter((path) => /\/.*\.js$/.test(path));
  const exported = (await Promise.all(files.map((path) => import(join(folder, path))))).flatMap(Object.values);
  const ids = (rules) => rules.flatMap(({ id }) => id ?? []).sort();
  assert.deepEqual(ids(RULES), ids(exported));
});

test('the table of causes names only rules, and nothing in it can cause itself', () => {
  const ids = RULES.map(({ id }) => id);
  const cleared = new Set();
  const follow = (id, path) => {
    assert.ok(ids.includes(id) && !path.includes(id), [...path, id].join(' < '));
    if (!cleared.has(id)) for (const link of EXPLAINED_BY[id] ?? []) follow(link.id, [...path, id]);
    cleared.add(id);
  };
  for (const id of Object.keys(EXPLAINED_BY)) follow(id, []);
});
