// A live slider (see components/slider.py). Dash hears of it on release, as usual.
// During a drag it also hears whenever it is idle, so figures follow the thumb as
// fast as they can be drawn, and no requests pile up.
window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.slider = {
  follow({ sliders }) {
    for (const [name, stops] of Object.entries(sliders)) {
      if (stops.labels) dash_clientside.slider.attach(name, stops);
    }
  },

  attach(name, stops) {
    const holder = document.getElementById(name)?.closest(".live");
    if (!holder) return;
    holder.hidden = holder.matches(".several > *") && stops.labels.length < 2;
    const id = holder.dataset.live;
    const { method } = holder.closest(".workbench").dataset;
    const slider = document.getElementById(id);
    const thumb = slider?.querySelector("[role=slider]");
    // The slider's code loads on demand, and may not have arrived yet.
    clearTimeout(holder.timer);
    if (!thumb) return void (holder.timer = setTimeout(() => dash_clientside.slider.attach(name, stops), 50));
    const position = () => Number(thumb.getAttribute("aria-valuenow"));

    const describe = () => {
      const label = stops.labels[position()] ?? "";
      holder.querySelector("output").textContent = label;
      thumb.setAttribute("aria-valuetext", label);
      dash_clientside.controls.remember(method, {}, { [name]: stops.values[position()] });
    };
    slider.observer?.disconnect();
    slider.observer = new MutationObserver(describe);
    slider.observer.observe(thumb, { attributeFilter: ["aria-valuenow"] });
    describe();

    // Play from where the thumb is, or from the start, at the pace that figures can be drawn.
    const play = holder.querySelector(".play");
    const pause = () => {
      holder.playing = void clearInterval(holder.playing);
      if (play) play.textContent = "Play";
    };
    pause();
    const last = stops.values.findLastIndex((value) => value !== null);
    if (play) play.onclick = () => {
      if (holder.playing) return pause();
      let next = position() < last ? position() + 1 : 0;
      play.textContent = "Pause";
      holder.playing = setInterval(() => {
        if (!holder.isConnected || next > last) return pause();
        if (!document.querySelector("._dash-loading-callback")) dash_clientside.set_props(id, { value: next++ });
      }, Math.min(700, Math.max(120, 12000 / last)));
    };

    slider.onkeydown = pause;
    slider.onpointerdown = () => {
      pause();
      if (stops.costly) return; // each value would start a run
      let sent = position();
      const send = () => {
        if (position() !== sent) dash_clientside.set_props(id, { value: (sent = position()) });
      };
      const timer = setInterval(() => document.querySelector("._dash-loading-callback") || send(), 30);
      // The slider itself reports no release that is back where the drag began.
      const start = sent;
      slider.onlostpointercapture = () => {
        clearInterval(timer);
        if (position() === start) send();
      };
    };
  },
};

// Dash's sliders cannot be given a name, so they take that of their wrapper.
new MutationObserver(() => {
  for (const thumb of document.querySelectorAll("[data-slider] [role=slider]:not([aria-label])")) {
    thumb.setAttribute("aria-label", thumb.closest("[data-slider]").dataset.slider);
  }
}).observe(document.body, { childList: true, subtree: true });
