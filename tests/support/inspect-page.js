// usage: node inspect-page.js PAGE [SCREENSHOT_PREFIX]
// Opens the page in headless Chromium, wide in light and dark and then narrow, and prints what it
// finds as JSON. It talks to the browser over a pipe, in the DevTools protocol.
const { spawn } = require("child_process");
const fs = require("fs");
const path = require("path");
const url = require("url");

function startBrowser(profile, onEvent) {
  const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--remote-debugging-pipe", `--user-data-dir=${profile}`];
  if (process.getuid() === 0) flags.push("--no-sandbox");
  const child = spawn("chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const waiting = new Map();
  let unread = "";
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json)))
      (waiting.get(message.id) ?? onEvent)(message);
  });
  const send = (method, params, sessionId) => new Promise((resolve, reject) => {
    const id = waiting.size + 1;
    waiting.set(id, ({ result, error }) => (error ? reject(Error(error.message)) : resolve(result)));
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  });
  return { send, exited: new Promise((resolve) => child.on("exit", resolve)) };
}

// Runs in the page.
function measure() {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const overlap = (a, b) =>
    a.left + 1 < b.right && b.left + 1 < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3)
    .reduce((sum, value, i) => sum + [0.2126, 0.7152, 0.0722][i] * (value / 255) ** 2.2, 0);
  const background = light(getComputedStyle(document.body).backgroundColor);
  const contrast = (element) => {
    const ink = light(getComputedStyle(element)[element.tagName === "text" ? "fill" : "color"]);
    return (Math.max(ink, background) + 0.05) / (Math.min(ink, background) + 0.05);
  };
  const misplaced = all("svg").flatMap((svg) => all("text", svg).filter((text, i, texts) =>
    box(text).left < box(svg).left - 1 || box(text).right > box(svg).right + 1 ||
    texts.slice(0, i).some((other) => overlap(box(text), box(other)))));
  return {
    background,
    contrast: Math.min(...all("main > p, td, text").map(contrast)),
    first: document.querySelector("main").firstElementChild.className,
    text: document.body.innerText,
    drawings: all("svg").length,
    foreign: all("script, img, link, iframe, [onerror]").length,
    misplaced: misplaced.map((text) => text.textContent),
    overflows: document.documentElement.scrollWidth > innerWidth,
    height: Math.ceil(box(document.body).height),
  };
}

// Runs in the page: the share of the graph's width that the last frame takes once it is picked.
function zoom() {
  const frames = document.querySelectorAll(".frame p");
  if (frames.length === 0) return null;
  frames[frames.length - 1].focus();
  return frames[frames.length - 1].offsetWidth / frames[0].offsetWidth;
}

async function main(page, screenshots) {
  const found = { requests: [], complaints: [] };
  let onLoad;
  const profile = fs.mkdtempSync(path.resolve("profile-"));
  const browser = startBrowser(profile, ({ method, params }) => {
    if (method === "Network.requestWillBeSent") found.requests.push(params.request.url);
    if (method === "Log.entryAdded") found.complaints.push(params.entry.text);
    if (method === "Page.loadEventFired") onLoad?.();
  });
  const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
  const send = (method, params) => browser.send(method, params, sessionId);
  const run = async (code) =>
    (await send("Runtime.evaluate", { expression: `(${code})()`, returnByValue: true })).result.value;

  for (const domain of ["Page", "Network", "Log"]) await send(`${domain}.enable`);
  const loaded = new Promise((resolve) => { onLoad = resolve; });
  await send("Page.navigate", { url: url.pathToFileURL(page).href });
  await loaded;
  for (const [name, width] of [["light", 1040], ["dark", 1440], ["narrow", 400]]) {
    const resize = (height) => send("Emulation.setDeviceMetricsOverride",
      { width, height, deviceScaleFactor: 1, mobile: false });
    const value = name === "dark" ? "dark" : "light";
    await send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
    await resize(800);
    found[name] = await run(measure);
    if (!screenshots) continue;
    await resize(Math.min(found[name].height, 4000));
    const { data } = await send("Page.captureScreenshot");
    fs.writeFileSync(`${screenshots}-${name}.png`, data, "base64");
  }
  await send("Emulation.setFocusEmulationEnabled", { enabled: true });
  found.zoom = await run(zoom);
  await Promise.race([browser.send("Browser.close"), browser.exited]);
  await browser.exited;
  fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  console.log(JSON.stringify(found));
}

main(...process.argv.slice(2));
