// Finds the cheapest threshold for the costs in #costs. The types mirror threshold.go.

/** @typedef {{threshold: number, caught: number, alarms: number}} Choice */

const form = /** @type {HTMLFormElement} */ (document.getElementById("costs"));

/** @type {{choices: Choice[], usual: Choice, all: Choice, weighted: boolean, total: number}} */
const data = JSON.parse(form.dataset.costs ?? "");

const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
const rough = (/** @type {number} */ x, digits = 4) => x.toLocaleString("en-GB", { maximumSignificantDigits: digits });

/** @param {number} weight */
function amount(weight) {
  return data.weighted ? `${((100 * weight) / data.total).toFixed(1)}%` : Math.round(weight).toLocaleString("en-GB");
}

function update() {
  const [miss, alarm] = [field("miss").valueAsNumber, field("alarm").valueAsNumber];
  const usable = miss >= 0 && alarm >= 0 && miss + alarm > 0 && Number.isFinite(miss + alarm);
  field("problem").value = usable ? "" : "Enter two costs of 0 or more, of which one is above 0.";
  form.classList.toggle("answered", usable);
  if (!usable) return;
  const missed = (/** @type {Choice} */ choice) => data.all.caught - choice.caught;
  const cost = (/** @type {Choice} */ choice) => miss * (missed(choice) / data.total) + alarm * (choice.alarms / data.total);
  // A tie, up to rounding, goes to the higher threshold, which flags fewer rows.
  const best = data.choices.reduce((best, choice) => (cost(choice) < cost(best) * (1 - 1e-12) ? choice : best));
  const texts = {
    threshold: String(best.threshold),
    flagged: amount(best.caught + best.alarms),
    caught: amount(best.caught),
    missed: amount(missed(best)),
    cost: rough(cost(best)),
    usual: rough(cost(data.usual)),
    calibrated: rough(alarm / (miss + alarm), 2),
  };
  for (const place of form.querySelectorAll("span")) {
    place.textContent = texts[/** @type {keyof texts} */ (place.dataset.show)];
  }
}

form.addEventListener("input", update);
form.addEventListener("submit", (event) => event.preventDefault());
update();
