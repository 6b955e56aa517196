// @ts-check
// Runs beside a frame that holds a report, and prints what the browser made of it as JSON.

/**
 * @param {Document} page
 * @param {string} selector
 * @returns {string[]} the texts that a reader can see
 */
function visibleTexts(page, selector) {
  const visible = [...page.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count
  return visible.map((element) => /** @type {HTMLElement} */ (element).innerText);
}

/**
 * Tries a script that no escaping stands in the way of, to see whether the policy stops it.
 * @param {Document} page
 */
function allowsScripts(page) {
  const script = page.createElement("script");
  script.textContent = "document.body.dataset.ran = 'yes'";
  page.body.append(script);
  script.remove();
  return "ran" in page.body.dataset;
}

/** @param {Window} view */
function probe(view) {
  const page = view.document;
  const root = page.documentElement;
  const verdict = page.querySelector(".verdict")?.getBoundingClientRect();
  const links = [...page.querySelectorAll("a")].map((link) => link.getAttribute("href") ?? "");
  const ids = [...page.querySelectorAll("[id]")].map((element) => element.id);
  const rules = [...page.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const seen = {
    verdict: visibleTexts(page, ".verdict").join(),
    verdict_on_first_screen: !!verdict && verdict.top >= 0 && verdict.bottom <= view.innerHeight,
    background: view.getComputedStyle(page.body).backgroundColor,
    links: links.length,
    broken_links: links.filter((href) => href[0] !== "#" || !page.getElementById(href.slice(1))),
    repeated_ids: ids.length - new Set(ids).size,
    requirement_ids: visibleTexts(page, "#requirements tbody th"),
    blamed: visibleTexts(page, ".diagram .blamed .call"),
    expected: visibleTexts(page, ".diagram .expected dd"),
    actual: visibleTexts(page, ".diagram .actual dd"),
    picked_out: visibleTexts(page, ".diagram .comparison mark"),
    visible_calls: visibleTexts(page, ".diagram .call").length,
    active_elements: page.querySelectorAll("script, link, object, [src], [onerror]").length,
    hostile_ran: "hostileRan" in window,
    fetched: [
      ...view.performance.getEntriesByType("resource").map((entry) => entry.name),
      ...rules.map((rule) => rule.cssText).filter((text) => /url\(|@import/.test(text)),
    ],
    allows_scripts: allowsScripts(page),
  };
  for (const details of page.querySelectorAll("details")) details.open = true;
  return { ...seen, overflow: root.scrollWidth - root.clientWidth };
}

window.addEventListener("load", () => {
  const output = document.createElement("output");
  // Escaped so that dumping the DOM leaves the JSON as it is.
  output.textContent = JSON.stringify(probe(window.frames[0])).replace(
    /[<>&\u00a0]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  document.body.append(output);
});
