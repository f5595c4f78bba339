// The page in Chromium. With SCREENSHOTS set to a folder, it saves what it sees there.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launch } from 'puppeteer-core';
import { formatAnalysis } from '../../src/index.js';
import { writeBadUpdate } from '../helpers/bad-update.js';
import { cli } from '../helpers/cli.js';
import { temporaryFolder } from '../helpers/files.js';
import { locate } from '../helpers/real-programs.js';

const LAPTOP = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 740 };
// No name resolves, so the browser's own services stay off the network too.
const args = ['--no-sandbox', '--host-resolver-rules=MAP * ~NOTFOUND'];
const browser = await launch({ executablePath: locate('chromium'), args, pipe: true });
after(() => browser.close());

async function pageOf(t, options, format = 'html') {
  const dir = temporaryFolder(t);
  const { moved } = await writeBadUpdate(t, dir, options);
  return { moved, output: (await cli(['analyze', dir, '-o', format])).stdout };
}

async function show(t, html, name, { viewport = LAPTOP, scripts = true, scheme = 'light' } = {}) {
  const page = await browser.newPage();
  const problems = [];
  const url = pathToFileURL(join(temporaryFolder(t, { 'page.html': html }), 'page.html')).href;
  page
    .on('console', (message) => problems.push(message.text()))
    .on('pageerror', ({ message }) => problems.push(message));
  page.on('request', (request) => request.url() !== url && problems.push(`loaded ${request.url()}`));
  await page.setViewport(viewport);
  await page.setJavaScriptEnabled(scripts);
  await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: scheme }]);
  await page.goto(url);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
  assert.deepEqual(problems, []);
  assert.ok((await page.$eval('html', (html) => html.scrollWidth)) <= viewport.width, 'it scrolls sideways');
  return page;
}

const boxOf = async (page, selector) => (await page.$(selector)).boundingBox();
const textsOf = (page, selector) => page.$$eval(selector, (all) => all.map((each) => each.textContent));

test('the page of a bad update', async (t) => {
  const { moved, output: html } = await pageOf(t);

  await t.test('has the cause, its proof and its remedy on the first screen, even of a phone', async () => {
    for (const [name, viewport] of Object.entries({ laptop: LAPTOP, phone: PHONE })) {
      const page = await show(t, html, name, { viewport });
      const { y, height } = await boxOf(page, 'header');
      assert.ok(y + height <= viewport.height, `${name}: ${y + height}`);
      assert.match(
        (await textsOf(page, 'header'))[0],
        /is broken. The container runtime[^]*invalid plugin key[^]*Remedy/,
      );
    }
  });

  await t.test('shows that the new nodes went bad after the update, without scripts', async () => {
    const page = await show(t, html, 'without-scripts', { scripts: false });
    assert.deepEqual(await textsOf(page, '.row:has(.failing) .name'), moved.toSorted());
    assert.deepEqual(await textsOf(page, 'h3:has(+ .row .failing)'), ['Workers, template nodes-new']);
    assert.ok((await boxOf(page, '.row path.change')).x < (await boxOf(page, '.row .failing')).x);
    assert.match((await textsOf(page, '#story li'))[0], /\d{4}-\d\d-\d\d [\d:]+ UTC[^]*nodes-new[^]*ubuntu-new/);
    assert.deepEqual(
      [await boxOf(page, '#lines form'), (await page.$$('#lines li:not([hidden])')).length > 20],
      [null, true],
    );
  });

  await t.test('is dark in dark mode', async () => {
    const page = await show(t, html, 'dark', { scheme: 'dark' });
    const [red] = await page.$eval('body', (body) =>
      body.computedStyleMap().get('background-color').toString().match(/\d+/g),
    );
    assert.ok(red < 50);
  });

  await t.test('narrows its lines, opens a finding and selects a command, by keyboard', async () => {
    const page = await show(t, html, 'laptop');
    await page.focus('select[name=node]');
    await page.keyboard.type('control');
    assert.match((await textsOf(page, '#lines li:not([hidden]) .node')).join(), /^(control-plane[\w-]+,?)+$/);
    for (const key of ['Home', 'Tab', 'Tab']) await page.keyboard.press(key);
    await page.keyboard.type('toml');
    assert.deepEqual([...new Set(await textsOf(page, '#lines li:not([hidden]) .program'))], ['containerd']);

    await page.focus('header a');
    await page.keyboard.press('Enter');
    await page.waitForSelector('#finding-1[open]');
    await page.focus('header button');
    await page.keyboard.press('Enter');
    assert.equal(
      await page.$eval('html', (html) => html.ownerDocument.getSelection().toString()),
      'journalctl -u containerd',
    );
  });
});

test("a log's markup stays text, and the policy would stop it anyway", async (t) => {
  const error = 'containerd: failed to load TOML </script><img src=x onerror=alert(1)><!--';
  const page = await show(t, (await pageOf(t, { error })).output, 'markup');
  assert.deepEqual([await page.$('img'), (await textsOf(page, 'header .hit'))[0].endsWith(error)], [null, true]);
  const title = await page.$eval('body', (body) => {
    body.append(Object.assign(body.ownerDocument.createElement('script'), { text: 'document.title = "ran"' }));
    return body.ownerDocument.title;
  });
  assert.notEqual(title, 'ran');
});

test('500 nodes take under 2 MB, and 5,000 a few rows', async (t) => {
  const { output: html } = await pageOf(t, { nodes: 504 });
  assert.ok(Buffer.byteLength(html) < 2e6);
  assert.deepEqual(await textsOf(await show(t, html, 'large'), '.row:has(.failing) .name'), ['252 nodes']);

  const saved = JSON.parse((await pageOf(t, { nodes: 12 }, 'json')).output);
  const copies = (name) => Array.from({ length: name.startsWith('control') ? 1 : 420 }, (_, copy) => `${name}-${copy}`);
  saved.nodes = saved.nodes.flatMap((node) => copies(node.name).map((name) => ({ ...node, name })));
  for (const finding of saved.findings) finding.nodes = finding.nodes.flatMap(copies);
  const page = await show(t, formatAnalysis(saved, 'html'), 'from-saved-json');
  assert.deepEqual((await textsOf(page, '.row .name')).slice(1), ['2520 nodes', '2520 nodes']);
});
