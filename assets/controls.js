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

  confirm(clicks) {
    if (!clicks) return dash_clientside.no_update;
    document.querySelector("#preview > details")?.removeAttribute("open");
    return true;
  },

  rememberInputs(dataset, values, confirmed, shown, ids) {
    const given = ids
      .map((id, i) => [id.setting, values[i]])
      .filter(([, value]) => value != null && value.length !== 0);
    const files = (sources) => Object.values(sources ?? {}).map((source) => source.id).join();
    if (!confirmed && files(dataset.sources) !== files(dash_clientside.controls.pages[dataset.method]?.state.sources)) {
      scrollTo(0, 0); // to the preview of the new file
    }
    const settings = Object.fromEntries(given);
    dash_clientside.controls.hideIdle(settings);
    dash_clientside.controls.remember(dataset.method, { sources: dataset.sources, settings, confirmed, shown });
    return confirmed ? "side stack confirmed" : "side stack";
  },

  // A style rule, as the fields themselves may not be in the document yet.
  idle: document.head.appendChild(document.createElement("style")),
  hideIdle(settings) {
    const rule = Object.entries(settings)
      .filter(([, value]) => typeof value === "string" && /^[a-z_]+$/.test(value))
      .map(([name, value]) => `.field[data-when~="${name}"]:not([data-when~="${name}=${value}"]) { display: none; }`)
      .join("");
    const { idle } = dash_clientside.controls;
    if (idle.textContent !== rule) idle.textContent = rule;
  },

  rememberView(method, names, section, ...values) {
    dash_clientside.controls.remember(method, { section }, Object.fromEntries(names.map((name, i) => [name, values[i]])));
  },

  // Keep part of a page's state in its address, for a reload, and for coming back.
  // The first parts arrive before the page is in the document.
  pages: {},
  remember(method, part, live) {
    const page = (dash_clientside.controls.pages[method] ??= {});
    page.state = { ...page.state, ...part, live: { ...page.state?.live, ...live } };
    // Browsers limit how often the address may change, which a drag would exceed.
    clearTimeout(page.timer);
    page.timer = setTimeout(() => {
      const { path, shares } = document.querySelector(`[data-method="${method}"]`)?.dataset ?? {};
      if (path !== location.pathname) return;
      const state = JSON.stringify(page.state);
      history.replaceState(history.state, "", `?${new URLSearchParams({ state })}`);
      const others = JSON.parse(sessionStorage.getItem("left-at"));
      dash_clientside.set_props("left-at", { data: { ...others, [path]: state, ...(shares && { [shares]: state }) } });
    }, 150);
  },
};
