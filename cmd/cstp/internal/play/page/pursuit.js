// The second panel: orthogonal matching pursuit, a step at a time.
import { $, ask, live, onSlide, showValue } from "./common.js";

const step = $("#step");
let seed = 6;
let pursuit = null;

const refresh = live($("#pursuit"), async () => {
  const reply = await ask("pursue", {
    measurements: $("#measurements").valueAsNumber,
    sparsity: $("#sparsity").valueAsNumber,
    density: $("#density").valueAsNumber / 100,
    seed,
  });
  if (!reply) return;
  pursuit = reply;
  $("#matrix").src = pursuit.W;
  $("#rate").textContent = `With this matrix, OMP recovers ${pursuit.Successes} of ${pursuit.Trials} such signals.`;
  step.max = pursuit.Steps.length - 1;
  goTo(step.max);
});

function goTo(atoms) {
  step.value = atoms;
  showValue(step);
  show();
}

function show() {
  if (!pursuit) return;
  const now = pursuit.Steps[step.valueAsNumber];
  const next = pursuit.Steps[step.valueAsNumber + 1];
  $("#next").disabled = !next;
  $("#coming").textContent = next ? `column ${next.Atom + 1} is next` : "";
  $("#status").className = next ? "" : pursuit.Solved ? "solved" : "failed";
  $("#status").textContent = status(now, next);
  drawEstimate(now.Estimate, pursuit.Signal);
  drawCorrelations(now.Correlations, next?.Atom);
}

function status(now, next) {
  const left = `${(100 * now.Residual).toFixed(0)}% of y is left to explain.`;
  const found = pursuit.Signal.filter((x, j) => x !== 0 && now.Estimate[j] !== 0).length;
  const all = pursuit.Signal.filter((x) => x !== 0).length;
  if (!next) return pursuit.Solved ? "Recovered exactly." : `Failed: it found ${found} of the ${all} entries, and ${left}`;
  if (now.Atom < 0) return "No atom yet: all of y is left to explain.";
  return `Column ${now.Atom + 1} was a ${pursuit.Signal[now.Atom] !== 0 ? "right" : "wrong"} choice. ${left}`;
}

// Charts are placed in percentages, so they fit any width without stretching their marks.
const across = (j) => `${1 + (98 * (j + 0.5)) / pursuit.Signal.length}%`;

function mark(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

const axis = (y) => mark("line", { x1: 0, x2: "100%", y1: y, y2: y, class: "axis" });
const stem = (j, from, to, kind) => mark("line", { x1: across(j), x2: across(j), y1: from, y2: to, class: kind });

function drawEstimate(estimate, signal) {
  const limit = Math.max(1, ...estimate.map(Math.abs));
  const height = (v) => `${50 - (45 * v) / limit}%`;
  const pin = (v, j, kind, r) =>
    v === 0 ? [] : [stem(j, height(0), height(v), kind), mark("circle", { cx: across(j), cy: height(v), r, class: kind })];
  $("#estimate").replaceChildren(
    axis(height(0)),
    ...signal.flatMap((v, j) => pin(v, j, "truth", 6.5)),
    ...estimate.flatMap((v, j) => pin(v, j, signal[j] !== 0 ? "right" : "wrong", 3.5)));
}

function drawCorrelations(correlations, next) {
  const height = (v) => `${98 - (94 * v) / Math.max(0.5, ...correlations)}%`;
  const kind = (j) => (j !== next ? "other" : pursuit.Signal[j] !== 0 ? "right" : "wrong");
  $("#correlations").replaceChildren(axis(height(0)), ...correlations.map((v, j) => stem(j, height(0), height(v), kind(j))));
}

for (const slider of document.querySelectorAll("#controls input")) onSlide(slider, refresh);
onSlide(step, show);
$("#restart").onclick = () => goTo(0);
$("#next").onclick = () => goTo(step.valueAsNumber + 1);
$("#reseed").onclick = () => {
  seed++;
  refresh();
};
refresh();
