// Replays the recordings in #data. The types mirror explore.go, scene.go and record.go.

/**
 * @typedef {object} Run
 * @property {string} frames
 * @property {string} outcomes
 * @property {string | null} trails
 * @property {string} trail_lengths
 * @property {number[]} costs
 * @property {number} accept
 * @property {number} divergent
 * @property {number | null} ess_per_evaluation
 * @property {number} spread
 *
 * @typedef {object} Scene
 * @property {string} name
 * @property {string} about
 * @property {string | null} shading
 * @property {string | null} observations
 * @property {number[]} step_sizes
 * @property {Run[][]} runs
 *
 * @typedef {{id: string, name: string, about: string}} Sampler
 * @typedef {[number, number]} Point In pixels of a canvas.
 * @typedef {{frames: Point[][], trails: Point[][], outcomes: Uint8Array, costs: number[]}} Replay
 * @typedef {{sampler: Sampler, card: HTMLElement, pen: CanvasRenderingContext2D, size: number, replay: Replay}} Panel
 */

const SIDE = 640;
const [STAYED, DIVERGED] = [0, 2];
const GREY = "#8a90a0";
const RED = "#e5383b";
const SPREAD_TOLERANCE = 0.15;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 */
function find(selector, type, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`no ${type.name} matches ${selector}`);
  return element;
}

/** @type {{samplers: Sampler[], scenes: Scene[], iterations: number}} */
const data = JSON.parse(find("#data", HTMLScriptElement).text);
const sizeSlider = find("#size", HTMLInputElement);
const iterationSlider = find("#iteration", HTMLInputElement);
const bestButton = find("#best", HTMLButtonElement);
const playButton = find("#play", HTMLButtonElement);
const backdrop = newPen(Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE }));
const state = { scene: data.scenes[0], clock: 0, playing: false, best: true };

// Decoding

/** @param {string | null} base64 */
function bytes(base64) {
  return Uint8Array.from(atob(base64 ?? ""), (character) => character.charCodeAt(0));
}

/** @param {string | null} base64 */
function fractions(base64) {
  const raw = bytes(base64);
  return Array.from({ length: raw.length / 2 }, (_, i) => ((raw[2 * i] + 256 * raw[2 * i + 1]) / 65535) * 4 - 1.5);
}

/** @type {(x: number, y: number) => Point} */
const toPixels = (x, y) => [x * SIDE, (1 - y) * SIDE];

/** @param {number[]} pairs */
function points(pairs) {
  return Array.from({ length: pairs.length / 2 }, (_, i) => toPixels(pairs[2 * i], pairs[2 * i + 1]));
}

/**
 * A frame is one point on a plane, and a curve for the network.
 * @param {Run} run
 * @returns {Replay}
 */
function decode(run) {
  const values = fractions(run.frames);
  const width = values.length / (data.iterations + 1);
  const frames = Array.from({ length: data.iterations + 1 }, (_, i) => {
    const frame = values.slice(i * width, (i + 1) * width);
    return state.scene.shading ? points(frame) : frame.map((y, j) => toPixels(j / (width - 1), y));
  });
  const evaluated = points(fractions(run.trails));
  const trails = Array.from(bytes(run.trail_lengths), (length) => evaluated.splice(0, length));
  return { frames, trails, outcomes: bytes(run.outcomes), costs: run.costs };
}

// Drawing

/** @param {HTMLCanvasElement} canvas */
function newPen(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  pen.lineJoin = pen.lineCap = "round";
  return pen;
}

/** @type {(pen: CanvasRenderingContext2D, colour: string, alpha: number, width?: number) => void} */
function ink(pen, colour, alpha, width = 2) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, globalAlpha: alpha, lineWidth: width });
}

/** @type {(pen: CanvasRenderingContext2D, path: Point[]) => void} */
function line(pen, path) {
  pen.beginPath();
  for (const point of path) pen.lineTo(...point);
  pen.stroke();
}

/** @type {(pen: CanvasRenderingContext2D, centres: Point[], radius: number, how?: "fill" | "stroke") => void} */
function discs(pen, centres, radius, how = "fill") {
  for (const centre of centres) {
    pen.beginPath();
    pen.arc(...centre, radius, 0, 2 * Math.PI);
    pen[how]();
  }
}

/** @type {(pen: CanvasRenderingContext2D, centre: Point, arm: number) => void} */
function cross(pen, [x, y], arm) {
  line(pen, [[x - arm, y - arm], [x + arm, y + arm]]);
  line(pen, [[x - arm, y + arm], [x + arm, y - arm]]);
}

/** Shades the regions that hold 99, 90, 70, 45 and 20% of the probability. */
function drawBackdrop() {
  const grid = fractions(state.scene.shading);
  const side = Math.sqrt(grid.length);
  const image = backdrop.createImageData(SIDE, SIDE);
  for (let pixel = 0; side > 0 && pixel < SIDE * SIDE; pixel++) {
    const x = (((pixel % SIDE) + 0.5) / SIDE) * (side - 1);
    const y = (1 - (Math.floor(pixel / SIDE) + 0.5) / SIDE) * (side - 1);
    const [cell, u, v] = [Math.floor(y) * side + Math.floor(x), x % 1, y % 1];
    const share =
      (1 - v) * ((1 - u) * grid[cell] + u * grid[cell + 1]) + v * ((1 - u) * grid[cell + side] + u * grid[cell + side + 1]);
    const bands = [0.01, 0.1, 0.3, 0.55, 0.8].filter((level) => share > level).length;
    image.data.set([128, 138, 160, 24 * bands], 4 * pixel);
  }
  backdrop.putImageData(image, 0, 0);
}

/** @type {(panel: Panel, iteration: number, colour: string) => void} */
function drawPlane({ pen, replay, sampler }, iteration, colour) {
  const draws = replay.frames.slice(0, iteration + 1).flat();
  ink(pen, colour, 0.35, 1.5);
  line(pen, draws.slice(-20));
  ink(pen, colour, 0.45);
  discs(pen, draws, 4);
  ink(pen, RED, 0.8, 2.5);
  for (let i = 0; i < iteration; i++) if (replay.outcomes[i] === DIVERGED) cross(pen, draws[i], 6);
  if (iteration > 0) {
    const [trail, outcome] = [replay.trails[iteration - 1], replay.outcomes[iteration - 1]];
    ink(pen, outcome === DIVERGED ? RED : outcome === STAYED ? GREY : getComputedStyle(document.body).color, 0.9, 2.5);
    // NUTS grows both ends of its path, so the order of its points is not their order along it.
    line(pen, sampler.id === "nuts" ? draws.slice(-2) : [draws[iteration - 1], ...trail]);
    discs(pen, trail, 6, "stroke");
    if (outcome === STAYED) cross(pen, trail[trail.length - 1], 12);
  }
  ink(pen, colour, 1);
  discs(pen, [draws[iteration]], 10);
  ink(pen, "#fff", 1, 3);
  discs(pen, [draws[iteration]], 10, "stroke");
}

/** @type {(panel: Panel, iteration: number, colour: string) => void} */
function drawNetwork({ pen, replay }, iteration, colour) {
  ink(pen, colour, 0.13);
  for (let i = 0; i < iteration; i += i < 30 ? 1 : 3) line(pen, replay.frames[i]);
  ink(pen, colour, 1, 5);
  line(pen, replay.frames[iteration]);
  const outcome = replay.outcomes[iteration - 1];
  if (outcome === STAYED || outcome === DIVERGED) {
    ink(pen, outcome === DIVERGED ? RED : GREY, 1, 3);
    cross(pen, [SIDE - 24, 24], 12);
  }
  ink(pen, getComputedStyle(document.body).color, 1);
  discs(pen, points(fractions(state.scene.observations)), 7);
}

function drawPanels() {
  const iteration = Math.floor(state.clock);
  iterationSlider.valueAsNumber = iteration;
  find("#iteration-value", HTMLOutputElement).value = String(iteration);
  for (const panel of panels) {
    const { pen, card, replay } = panel;
    pen.clearRect(0, 0, SIDE, SIDE);
    pen.globalAlpha = 1;
    pen.drawImage(backdrop.canvas, 0, 0);
    (state.scene.shading ? drawPlane : drawNetwork)(panel, iteration, getComputedStyle(pen.canvas).color);
    const cost = replay.costs.slice(0, iteration).reduce((sum, n) => sum + n, 0);
    show(card, { cost: `${cost.toLocaleString("en-GB")} evaluations` });
  }
}

/** Plots ESS per evaluation against step size, both on log scales. */
function drawChart() {
  const chart = find("#chart", SVGSVGElement);
  /** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => void} */
  const add = (tag, attributes, text = "") => {
    const element = chart.appendChild(document.createElementNS(chart.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    element.textContent = text;
  };
  const sizes = state.scene.step_sizes;
  const x = (/** @type {number} */ size) => 56 + (246 * size) / (sizes.length - 1);
  const y = (/** @type {number} */ ess) => 12 - 66 * Math.min(Math.log10(Math.max(ess, 1e-4)), 0);
  chart.replaceChildren();
  for (const ess of [1e-4, 1e-3, 1e-2, 0.1, 1]) {
    add("line", { x1: 50, x2: 312, y1: y(ess), y2: y(ess), stroke: "var(--line)" });
    add("text", { x: 45, y: y(ess) + 4, "text-anchor": "end" }, figure(1000 * ess));
  }
  sizes.forEach((size, i) => i % 2 && add("text", { x: x(i), y: 296, "text-anchor": "middle" }, String(size)));
  add("text", { x: 180, y: 315, "text-anchor": "middle" }, "step size");
  panels.forEach((panel, p) => {
    const stroke = `var(--${panel.sampler.id})`;
    const marks = state.scene.runs[p].flatMap((run, i) =>
      run.ess_per_evaluation === null ? [] : [{ cx: x(i), cy: y(run.ess_per_evaluation), run, i }],
    );
    add("polyline", { points: marks.map((m) => `${m.cx},${m.cy}`).join(" "), stroke, fill: "none", "stroke-width": 1.6 });
    for (const { cx, cy, run, i } of marks) {
      add("circle", { cx, cy, r: i === panel.size ? 6 : 2.8, stroke, fill: faithful(run) ? stroke : "var(--card)" });
    }
  });
}

// Figures

const figure = (/** @type {number} */ x) => x.toLocaleString("en-GB", { maximumSignificantDigits: 2 });
const percent = (/** @type {number} */ x) => `${Math.round(100 * x).toLocaleString("en-GB")}%`;
const faithful = (/** @type {Run} */ run) => Math.abs(run.spread - 1) <= SPREAD_TOLERANCE;

/** @type {(card: HTMLElement, texts: Record<string, string>) => void} */
function show(card, texts) {
  for (const [name, text] of Object.entries(texts)) find(`[data-show=${name}]`, HTMLElement, card).textContent = text;
}

/** @param {Run} run */
function warning(run) {
  if (run.ess_per_evaluation === null) return "Stuck: the chain never moves.";
  if (run.divergent >= 0.01) return `${percent(run.divergent)} of iterations diverge.`;
  return faithful(run) ? "" : `The draws are too ${run.spread < 1 ? "narrow" : "wide"}.`;
}

/** @param {Run[]} runs */
function bestSize(runs) {
  const merits = runs.map((run) => (run.ess_per_evaluation ?? 0) - (warning(run) ? 1000 : 0));
  return merits.indexOf(Math.max(...merits));
}

// Controls

/** Loads the runs that the controls ask for. */
function chooseRuns() {
  const sizes = state.scene.step_sizes;
  bestButton.ariaPressed = String(state.best);
  sizeSlider.ariaValueText = String(sizes[sizeSlider.valueAsNumber]);
  find("#size-value", HTMLOutputElement).value = state.best ? "varies" : sizeSlider.ariaValueText;
  panels.forEach((panel, p) => {
    panel.size = state.best ? bestSize(state.scene.runs[p]) : sizeSlider.valueAsNumber;
    const run = state.scene.runs[p][panel.size];
    panel.replay = decode(run);
    show(panel.card, {
      size: String(sizes[panel.size]),
      accept: panel.sampler.id === "mclmc" ? "no test" : percent(run.accept),
      ess: run.ess_per_evaluation === null ? "–" : figure(1000 * run.ess_per_evaluation),
      spread: percent(run.spread),
      warning: warning(run),
    });
  });
  drawChart();
  drawPanels();
}

/** @param {Scene} scene */
function chooseScene(scene) {
  Object.assign(state, { scene, clock: 0 });
  sceneButtons.forEach((button, i) => (button.ariaPressed = String(data.scenes[i] === scene)));
  find("#about", HTMLElement).textContent = scene.about;
  drawBackdrop();
  chooseRuns();
}

/** @param {number} clock */
function seek(clock) {
  const before = Math.floor(state.clock);
  state.clock = Math.min(clock, data.iterations);
  if (state.clock === data.iterations) play(false);
  if (Math.floor(state.clock) !== before) drawPanels();
}

let animation = 0;

/** @param {boolean} playing */
function play(playing) {
  state.playing = playing;
  playButton.textContent = playing ? "Pause" : "Play";
  cancelAnimationFrame(animation);
  if (!playing) return;
  if (state.clock === data.iterations) seek(0);
  let last = performance.now();
  animation = requestAnimationFrame(function tick() {
    const now = performance.now();
    const seconds = Math.min((now - last) / 1000, 0.25); // a hidden tab gets no frames
    last = now;
    animation = requestAnimationFrame(tick);
    seek(state.clock + seconds * Number(find("#speed", HTMLSelectElement).value));
  });
}

/** @type {Panel[]} */
const panels = data.samplers.map((sampler, p) => {
  const card = find(".card", HTMLElement, document.importNode(find("#panel", HTMLTemplateElement).content, true));
  card.id = sampler.id;
  card.style.setProperty("--colour", `var(--${sampler.id})`);
  show(card, { name: sampler.name, about: sampler.about });
  find("#summary", HTMLElement).before(card);
  const key = find("#legend", HTMLElement).appendChild(document.createElement("span"));
  key.textContent = sampler.name;
  key.style.color = `var(--${sampler.id})`;
  const canvas = find("canvas", HTMLCanvasElement, card);
  canvas.ariaLabel = `The draws of ${sampler.name} so far`;
  return { sampler, card, pen: newPen(canvas), size: 0, replay: decode(state.scene.runs[p][0]) };
});

const sceneButtons = data.scenes.map((scene) => {
  const button = find("#scenes", HTMLElement).appendChild(document.createElement("button"));
  button.textContent = scene.name;
  button.onclick = () => chooseScene(scene);
  return button;
});

playButton.onclick = () => play(!state.playing);
find("#restart", HTMLButtonElement).onclick = () => seek(0);
find("#step", HTMLButtonElement).onclick = () => {
  play(false);
  seek(Math.floor(state.clock) + 1);
};
iterationSlider.oninput = () => {
  play(false);
  seek(iterationSlider.valueAsNumber);
};
sizeSlider.oninput = () => {
  state.best = false;
  chooseRuns();
};
bestButton.onclick = () => {
  state.best = !state.best;
  chooseRuns();
};
matchMedia("(prefers-color-scheme: dark)").onchange = drawPanels;

iterationSlider.max = String(data.iterations);
sizeSlider.max = String(state.scene.step_sizes.length - 1);
sizeSlider.value = "3";
chooseScene(state.scene);
play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
