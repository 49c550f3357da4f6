// Clientside callbacks of the controls, and the formatters that sliders name.
window.dccFunctions = { percent: (share) => `${Math.round(100 * share)}%` };

window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.controls = {
  // Put an error beside the control that it concerns, and bring that into view.
  showProblem(problem) {
    for (const field of document.querySelectorAll("[data-field]")) {
      const concerned = field.dataset.field === problem?.control;
      field.querySelector(":scope > .problem").textContent = concerned ? problem.error : "";
      if (!concerned) continue;
      for (let node = field; node; node = node.parentElement) {
        if (node.tagName === "DETAILS") node.open = true;
      }
      field.scrollIntoView({ block: "nearest" });
    }
  },

  confirm: (clicks) => (clicks ? true : dash_clientside.no_update),

  rememberInputs(dataset, values, confirmed, shown, ids) {
    const given = ids
      .map((id, i) => [id.setting, values[i]])
      .filter(([, value]) => value != null && value.length !== 0);
    document.querySelector(".side")?.classList.toggle("confirmed", confirmed);
    const settings = Object.fromEntries(given);
    dash_clientside.controls.remember({ sources: dataset.sources, settings, confirmed, shown });
  },

  // Keep part of the page's state in its address, for a reload to restore.
  remember(part) {
    const page = document.querySelector(".workbench");
    if (!page) return;
    page.state = { ...page.state, ...part };
    // Browsers limit how often the address may change, which a drag would exceed.
    clearTimeout(page.timer);
    page.timer = setTimeout(() => {
      const query = new URLSearchParams({ state: JSON.stringify(page.state) });
      if (page.isConnected) history.replaceState(history.state, "", `?${query}`);
    }, 150);
  },
};
