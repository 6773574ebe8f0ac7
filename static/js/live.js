// Keeps a form's figures up to date. The server works them out, so that no rule is written twice.

const PAUSE_IN_TYPING_MS = 250;

/**
 * Presses the form's own button for a preview in the background, and takes the parts marked `data-live` from the answer.
 * @param {HTMLButtonElement} button
 */
function keepFiguresLive(button) {
  const form = /** @type {HTMLFormElement} */ (button.form);
  let request = new AbortController();
  let timer = 0;

  async function refresh() {
    request.abort();
    request = new AbortController();
    const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
    try {
      const response = await fetch(button.formAction, { method: "POST", body, signal: request.signal });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const fresh of page.querySelectorAll("[data-live]")) {
        const shown = document.getElementById(fresh.id);
        if (shown && shown.innerHTML !== fresh.innerHTML) shown.replaceChildren(...fresh.childNodes);
      }
      showButton(page.querySelector("[data-live]") === null);
    } catch (error) {
      showButton(!(error instanceof DOMException && error.name === "AbortError"));
    }
  }

  /**
   * While the figures may be out of date, as after the session has ended, they are hidden and the button is back.
   * @param {boolean} isNeeded
   */
  function showButton(isNeeded) {
    button.hidden = !isNeeded;
    form.classList.toggle("stopped", isNeeded);
    form.querySelector("[data-stopped]")?.toggleAttribute("hidden", !isNeeded);
  }

  showButton(false);
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = window.setTimeout(refresh, PAUSE_IN_TYPING_MS);
  });
  form.addEventListener("submit", () => {
    clearTimeout(timer);
    request.abort();
  });
  // The page may have been left before the figures caught up with the typing.
  addEventListener("pageshow", (event) => event.persisted && refresh());
}

/** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("[data-preview]")).forEach(keepFiguresLive);
