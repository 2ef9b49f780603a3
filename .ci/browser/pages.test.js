// Uses both pages as a student would. See the script "run".
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CSTP, CHROMIUM, SCREENSHOTS } = process.env;
const folder = mkdtempSync(join(tmpdir(), "cstp-browser-"));
const cstp = (...words) => execFileSync(CSTP, words, { cwd: folder, stdio: "pipe" });
const mnist = fileURLToPath(new URL("../../testdata/mnist", import.meta.url));
const markup = ["<img src=x onerror=alert(1)>", "</td><script>alert(2)</script>", "<u>a &amp; b</u>"];
let browser;

before(async () => {
  // Three classes that overlap, so that there are mistakes to show.
  const rows = Array.from({ length: 300 }, (_, i) => [(i % 3) + Math.sin(i * i), 500 + 100 * Math.cos(7 * i), i % 7, markup[i % 3]]);
  writeFileSync(join(folder, "table.csv"), ["<u>size</u>,weight,age,label", ...rows].join("\n"));
  cstp("train", "table.csv", "-layers", "32,16", "-passes", "20", "-validate", "0.1", "-o", "table.safetensors");
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

// open loads a page, and fails the test if it logs an error, opens a dialog or asks another site for anything.
async function open(t, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const faults = [];
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(url) || request.url().startsWith("data:") || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

async function play(t, ...words) {
  const server = spawn(CSTP, ["play", ...words], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  for await (const url of createInterface(server.stdout)) {
    const page = await open(t, url);
    await settled(page);
    return page;
  }
  assert.fail("cstp play printed no address");
}

const settled = (page) => page.waitForFunction(() => document.querySelectorAll('section[aria-busy="false"]').length === 2);

async function slide(page, selector, value) {
  await page.locator(selector).first().fill(String(value));
  await settled(page);
}

// draw moves the pen through points that are given as shares of the pad.
async function draw(page, ...strokes) {
  await page.click("#clear");
  const box = await page.locator("#pad").boundingBox();
  for (const stroke of strokes) {
    for (const [i, [x, y]] of stroke.entries()) {
      await page.mouse.move(box.x + x * box.width, box.y + y * box.height);
      if (i === 0) await page.mouse.down();
    }
    await page.mouse.up();
  }
  await settled(page);
}

async function fitsLaptopAndPhone(page, name) {
  for (const width of [375, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than ${width} pixels`);
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}-${width}.png`), fullPage: true });
  }
  assert.ok(await page.evaluate(() => [...document.images].every((image) => image.naturalWidth > 0)), `${name} has a broken picture`);
}

async function namesStayText(page, selector) {
  const text = await page.textContent(selector);
  for (const name of markup) assert.ok(text.includes(name), `no ${name} in ${selector}`);
  assert.equal(await page.locator('body script, u, img[src="x"]').count(), 0);
}

const firstNumber = async (page, selector) => parseFloat(await page.locator(selector).first().textContent());

test("play, with the demo model", async (t) => {
  const page = await play(t);

  await t.test("classifies a sample", async () => {
    await page.click('#samples [title="0"]');
    await settled(page);
    assert.equal(await page.textContent("#guess"), "0");
  });

  await t.test("reads a drawing, large or small and off centre", async () => {
    await draw(page, [[0.6, 0.6], [0.85, 0.6], [0.77, 0.75], [0.7, 0.95]]);
    assert.equal(await page.textContent("#guess"), "7");
    await draw(page, [[0.35, 0.15], [0.22, 0.55], [0.75, 0.53]], [[0.66, 0.15], [0.6, 0.88]]);
    assert.equal(await page.textContent("#guess"), "4");
  });

  await t.test("rebuilds worse with a lower k", async () => {
    const error = await firstNumber(page, ".error");
    assert.ok(error < 30, `the first layer has ${error}% error`);
    const k = await page.locator(".layer input").first().inputValue();
    await slide(page, ".layer input", 10);
    assert.equal(await firstNumber(page, ".kept"), 10);
    assert.ok((await firstNumber(page, ".error")) > error + 10);
    await slide(page, ".layer input", k);
  });

  await t.test("steps through OMP", async () => {
    assert.equal(await page.textContent("#status"), "Recovered exactly.");
    await page.click("#restart");
    for (let atoms = 0; atoms < 3; atoms++) {
      assert.equal(await page.locator("#estimate circle:not(.truth)").count(), atoms);
      await page.click("#next");
    }
    await fitsLaptopAndPhone(page, "play");
  });

  await t.test("shows OMP fail, by each slider", async () => {
    for (const [slider, hard] of [["#measurements", 12], ["#sparsity", 40], ["#density", 1]]) {
      const easy = await page.inputValue(slider);
      await slide(page, slider, hard);
      assert.match(await page.textContent("#status"), /^Failed/, slider);
      await slide(page, slider, easy);
      assert.match(await page.textContent("#status"), /^Recovered/, slider);
    }
  });
});

test("play, with a table whose names hold markup", async (t) => {
  const page = await play(t, "table.safetensors", "table.csv");
  assert.ok(await page.isHidden("#pad"));
  await namesStayText(page, "#classes");
  await fitsLaptopAndPhone(page, "play-table");
});

async function report(t, model, data) {
  cstp("report", model, data, "-o", "report.html");
  return open(t, pathToFileURL(join(folder, "report.html")).href);
}

test("report, on images", async (t) => {
  cstp("train", mnist, "-layers", "64,32", "-limit", "2000", "-passes", "3", "-o", "digits.safetensors");
  const page = await report(t, "digits.safetensors", mnist);
  for (const [selector, count] of Object.entries({ "svg": 6, "#atoms img": 48, "#reconstructions img": 40, "#confusion td": 100, "#mistakes img": 20 })) {
    assert.equal(await page.locator(selector).count(), count, selector);
  }
  await fitsLaptopAndPhone(page, "report");
});

test("report, on a table whose names hold markup", async (t) => {
  const page = await report(t, "table.safetensors", "table.csv");
  await namesStayText(page, "#confusion");
  await namesStayText(page, "#reconstructions");
  assert.match(await page.textContent("#atoms"), /<u>size<\/u>/);
  await fitsLaptopAndPhone(page, "report-table");
});
