// The first panel: a sample's way through the model, and back.
import { $, ask, element, live, onSlide } from "./common.js";

const maxPoints = 3000; // as in draw.go
const pad = $("#pad");
const pen = Object.assign(pad.getContext("2d"), { strokeStyle: "white", lineWidth: 32, lineCap: "round" });
const cards = [];
let strokes = [];
let sample = 0;

const refresh = live($("#network"), async () => {
  const k = cards.map((card) => (card.slider ? card.slider.valueAsNumber : 0));
  const outcome = await ask("run", { strokes, sample, k });
  if (!outcome) return;
  $("#input").src = outcome.Input;
  outcome.Layers.forEach((layer, i) => showLayer(cards[i].node, layer));
  showClasses(outcome.Classes);
});

function showLayer(card, layer) {
  $(".projection", card).src = layer.Projection;
  $(".code", card).src = layer.Code;
  $(".activation", card).src = layer.Activation;
  $(".kept", card).textContent = layer.Kept;
  if (!layer.Rebuilt) return;
  $(".rebuilt", card).src = layer.Rebuilt;
  $(".error", card).textContent = `${layer.Error.toFixed(0)}%`;
}

function showClasses(classes) {
  const best = classes.reduce((a, b) => (b.Probability > a.Probability ? b : a));
  $("#guess").textContent = best.Name;
  $("#classes").replaceChildren(...classes.map((c) => {
    const bar = element("span", { className: "bar" }, `${(100 * c.Probability).toFixed(0)}%`);
    bar.style.setProperty("--share", c.Probability);
    return element("div", { className: c === best ? "best" : "", title: c.Name }, bar, element("span", { className: "name" }, c.Name));
  }));
}

function addLayer(layer, i) {
  const node = $("#layer").content.firstElementChild.cloneNode(true);
  $("h2", node).append(`Layer ${i + 1} `, element("small", {}, `${layer.Inputs} → ${layer.Width}`));
  if (!layer.Dictionary) $(".formula", node).replaceChildren("no ", element("i", {}, "D"), " here");
  if (layer.Refusal) $(".inverse", node).replaceChildren(element("figcaption", {}, layer.Refusal));
  let slider = null;
  if (layer.K > 0) {
    slider = Object.assign($("input", node), { max: layer.Width, value: layer.K });
    onSlide(slider, refresh);
  } else {
    $("label", node).replaceChildren("no threshold");
  }
  cards.push({ node, slider });
  $("#layers").append(node);
}

function addSample(thumbnail, i) {
  const picture = element("img", { src: thumbnail.Picture, alt: thumbnail.Class });
  $("#samples").append(element("button", { type: "button", title: thumbnail.Class, onclick: () => pick(i) }, picture));
}

function pick(i) {
  sample = i;
  strokes = [];
  pen.clearRect(0, 0, pad.width, pad.height);
  changeInput();
}

function changeInput() {
  [...$("#samples").children].forEach((button, i) => (button.ariaPressed = String(i === sample && strokes.length === 0)));
  refresh();
}

// penAt returns where the pointer is, from 0 to 1 across the pad.
function penAt(event) {
  const box = pad.getBoundingClientRect();
  const share = (offset, size) => Math.round(1000 * Math.min(Math.max(offset / size, 0), 1)) / 1000;
  return [share(event.clientX - box.left, box.width), share(event.clientY - box.top, box.height)];
}

function drawTo(point) {
  if (strokes.flat().length >= maxPoints) return;
  const stroke = strokes.at(-1);
  const from = stroke.at(-1) ?? point;
  stroke.push(point);
  pen.beginPath();
  pen.moveTo(from[0] * pad.width, from[1] * pad.height);
  pen.lineTo(point[0] * pad.width + 0.01, point[1] * pad.height); // a line of no length would leave no dot
  pen.stroke();
  changeInput();
}

pad.onpointerdown = (event) => {
  if (!event.isPrimary || event.button !== 0) return;
  pad.setPointerCapture(event.pointerId);
  strokes.push([]);
  drawTo(penAt(event));
};
pad.onpointermove = (event) => {
  if (event.isPrimary && pad.hasPointerCapture(event.pointerId) && strokes.length > 0) drawTo(penAt(event));
};
$("#clear").onclick = () => pick(sample);

const model = await ask("model", {});
if (model) {
  $("#credit").textContent = model.Source;
  $("#drawing").hidden = !model.Drawable;
  Object.assign($("#patch"), { textContent: model.Patch, hidden: !model.Patch });
  model.Layers.forEach(addLayer);
  model.Samples.forEach(addSample);
  pick(Math.min(6, model.Samples.length - 1)); // among digits, a 3: more to look at than a 0
}
