// What both panels use. Text from the server only ever becomes a text node.

export const $ = (selector, within = document) => within.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// ask returns the engine's reply, or null after showing why there is none.
export async function ask(path, question) {
  const problem = $("#problem");
  try {
    const response = await fetch(path, { method: "POST", body: JSON.stringify(question) });
    problem.hidden = response.ok;
    if (response.ok) return await response.json();
    problem.textContent = await response.text();
  } catch {
    problem.hidden = false;
    problem.textContent = "There is no answer. Is “cstp play” still running?";
  }
  return null;
}

// live returns a function that refreshes a panel. Changes made while a refresh
// is under way cause just one more, so a dragged slider never builds a queue.
export function live(panel, refresh) {
  let stale = false;
  return async () => {
    stale = true;
    if (panel.ariaBusy === "true") return;
    panel.ariaBusy = "true";
    while (stale) {
      stale = false;
      await refresh();
    }
    panel.ariaBusy = "false";
  };
}

export function showValue(slider) {
  $("output", slider.closest("label")).value = slider.value;
}

export function onSlide(slider, changed) {
  showValue(slider);
  slider.addEventListener("input", () => {
    showValue(slider);
    changed();
  });
}
