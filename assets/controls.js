// Clientside callbacks of the controls, and the formatters that sliders name.
window.dashMantineFunctions = { percent: (share) => `${Math.round(100 * share)}%` };

window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.controls = {
  // Put an error beside the control that it concerns, and bring that into view.
  showProblem(problem, ids) {
    const concerned = ids.map((id) => problem?.control === id.problem);
    if (concerned.includes(true)) {
      setTimeout(() => {
        const field = document.querySelector(`[data-field="${CSS.escape(problem.control)}"]`);
        for (let node = field; node; node = node.parentElement) {
          if (node.tagName === "DETAILS") node.open = true;
        }
        field?.scrollIntoView({ block: "nearest" });
      }, 50);
    }
    return concerned.map((is) => (is ? problem.error : ""));
  },

  confirm: (clicks) => (clicks ? true : dash_clientside.no_update),

  // A live slider moves over positions; `stops` gives each one's value and label.
  sendLive(position, stops, busy, sent) {
    if (!stops || position >= stops.values.length) throw dash_clientside.PreventUpdate;
    const value = stops.values[position];
    const due = !busy && value !== (sent ?? null);
    return [due ? value : dash_clientside.no_update, stops.labels[position]];
  },

  writeAddress(dataset, values, confirmed, shown, radius, ids) {
    const given = ids
      .map((id, i) => [id.setting, values[i]])
      .filter(([, value]) => value != null && value.length !== 0);
    const state = {
      sources: dataset.sources,
      settings: Object.fromEntries(given),
      confirmed,
      shown,
      radius,
    };
    const address = `${location.pathname}?${new URLSearchParams({ state: JSON.stringify(state) })}`;
    // Browsers limit how often the address may change, which a drag would exceed.
    const page = location.pathname;
    clearTimeout(window.addressTimer);
    window.addressTimer = setTimeout(() => {
      if (location.pathname === page) history.replaceState(history.state, "", address);
    }, 150);
  },
};
