// The base layer of a map (see components/choropleth.py): a canvas under a Plotly
// overlay, whose axes it follows. It also does hovering and selecting, by area.
(() => {
  const BORDER = "rgba(70, 80, 90, 0.45)";
  const NUMBER = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3, maximumFractionDigits: 0, roundingPriority: "morePrecision" });

  class AreaMap {
    constructor(plot, graph, select) {
      this.canvas = plot.querySelector("canvas");
      this.tooltip = plot.querySelector(".tooltip");
      this.legend = plot.parentElement.querySelector(".map-legend");
      this.context = this.canvas.getContext("2d");
      this.graph = graph;
      graph.on("plotly_afterplot", () => this.draw());
      graph.on("plotly_relayouting", () => this.draw());
      plot.addEventListener("pointermove", (event) => this.hover(event));
      plot.addEventListener("pointerleave", () => this.tooltip.classList.remove("active"));
      // Plotly covers the page during a drag, and sends a click only if nothing moved.
      plot.addEventListener("click", (event) => {
        if (!event.target.closest(".draglayer")) return;
        const feature = this.featureAt(event);
        const group = this.groupOf(feature);
        const [x, y] = this.pointAt(event);
        select(group === this.selected ? 0 : group, { id: this.base?.ids?.[feature], x, y, shift: event.shiftKey });
      });
    }

    show(layer, selected) {
      if (layer !== this.layer) this.shapes = layer.paths.map((path) => path && new Path2D(path));
      Object.assign(this, { layer, selected });
      this.draw();
    }

    // Take the colours from the base layer or, if a slider changes them, from the overlay.
    colour() {
      const paint = this.graph.layout.meta.paint ?? this.layer;
      if (paint.classes?.length !== this.layer.paths.length) return false; // one of them is on its way
      if (paint !== this.source || this.layer.paths !== this.base.paths) {
        const before = this.base;
        this.source = paint;
        const base = (this.base = { ...this.layer, ...paint });
        const look = ({ classes, colours, hatched, legend }) => JSON.stringify([classes, colours, hatched, legend]);
        if (before?.paths === base.paths && look(before) === look(base)) return true;
        // Polygons first, then dots from low to high, so that cases are not painted over.
        const layer = (feature) => (base.paths[feature] ? -1 : base.classes[feature]);
        this.features = base.paths.map((_, feature) => feature).sort((a, b) => layer(a) - layer(b));
        this.dot = Math.max(1.5, Math.min(7, 70 / Math.sqrt(base.paths.length)));
        this.drawn = null;
        this.writeLegend(base.legend);
      }
      return true;
    }

    writeLegend({ title, keys }) {
      const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
      const entries = keys.map(([label, colour]) => {
        const entry = element("span", label);
        entry.style.setProperty("--colour", colour ?? "repeating-linear-gradient(135deg, #fff 0 3px, #444 3px 4px)");
        return entry;
      });
      this.legend.replaceChildren(element("strong", title), ...entries);
    }

    members(group) {
      return group ? this.features.filter((feature) => this.groupOf(feature) === group) : [];
    }

    // The number of the group that holds a feature, or 0.
    groupOf(feature) {
      return this.graph.layout.meta?.groups.charCodeAt(feature) - "a".charCodeAt(0) || 0;
    }

    // Pixels are (x * scale + left, top - y * scale).
    view() {
      const { xaxis, yaxis, _size: size, width, height } = this.graph._fullLayout;
      const scale = size.w / (xaxis.range[1] - xaxis.range[0]);
      const [left, top] = [size.l - xaxis.range[0] * scale, size.t + yaxis.range[1] * scale];
      return { scale, left, top, width, height };
    }

    draw() {
      if (!this.layer || !this.graph.layout.meta || !this.colour()) return;
      const view = this.view();
      const chosen = this.members(this.selected);
      const state = JSON.stringify([view, chosen, devicePixelRatio]);
      if (state === this.drawn) return;
      this.drawn = state;

      const { canvas, context } = this;
      canvas.width = view.width * devicePixelRatio;
      canvas.height = view.height * devicePixelRatio;
      canvas.style.width = `${view.width}px`;
      context.scale(devicePixelRatio, devicePixelRatio);
      context.transform(view.scale, 0, 0, -view.scale, view.left, view.top);
      context.strokeStyle = BORDER;
      context.globalAlpha = chosen.length ? 0.25 : 1;
      this.paint(this.features, view);
      context.globalAlpha = 1;
      this.paint(chosen, view);
      canvas.dataset.highlighted = chosen.length;
    }

    paint(features, { scale, left, top, width, height }) {
      const { context, base, shapes } = this;
      const [west, east] = [-left / scale, (width - left) / scale];
      const [south, north] = [(top - height) / scale, top / scale];
      const visible = features.filter((feature) => {
        const [x0, y0, x1, y1] = base.boxes.slice(4 * feature, 4 * feature + 4);
        return x1 >= west && x0 <= east && y1 >= south && y0 <= north;
      });
      context.lineWidth = this.borderWidth(visible.length) / scale;
      const hatched = new Path2D();
      for (const feature of visible) {
        let shape = shapes[feature];
        if (!shape) {
          shape = new Path2D();
          shape.arc(base.boxes[4 * feature], base.boxes[4 * feature + 1], this.dot / scale, 0, 7);
        }
        context.fillStyle = base.colours[base.classes[feature]];
        context.fill(shape, "evenodd");
        if (base.hatched?.[feature] === "1") hatched.addPath(shape);
        if (visible.length < 8000) context.stroke(shape);
      }
      if (base.hatched) this.hatch(hatched, width, height);
    }

    // One clip and a few lines are far quicker than a pattern for each area.
    hatch(areas, width, height) {
      const { context } = this;
      context.save();
      context.clip(areas, "evenodd");
      context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      Object.assign(context, { strokeStyle: "rgba(40, 48, 56, 0.6)", lineWidth: 0.8 });
      context.beginPath();
      for (let x = 0; x < width + height; x += 6) {
        context.moveTo(x, 0);
        context.lineTo(x - height, height);
      }
      context.stroke();
      context.restore();
    }

    borderWidth(features) {
      return features < 1000 ? 0.6 : 0.25;
    }

    pointAt(event) {
      const { scale, left, top } = this.view();
      const frame = this.graph.getBoundingClientRect();
      return [(event.clientX - frame.left - left) / scale, (top - event.clientY + frame.top) / scale];
    }

    featureAt(event) {
      if (!this.base || !this.graph.layout.meta) return -1;
      const { scale } = this.view();
      const [x, y] = this.pointAt(event);
      const { boxes } = this.base;
      let [found, nearest] = [-1, (this.dot + 3) / scale];
      this.context.resetTransform();
      for (let feature = this.shapes.length - 1; feature >= 0; feature--) {
        const at = 4 * feature;
        if (!this.shapes[feature]) {
          const distance = Math.hypot(boxes[at] - x, boxes[at + 1] - y);
          if (distance < nearest) [found, nearest] = [feature, distance];
        } else if (found < 0 && x >= boxes[at] && x <= boxes[at + 2] && y >= boxes[at + 1] && y <= boxes[at + 3]) {
          if (this.context.isPointInPath(this.shapes[feature], x, y, "evenodd")) return feature;
        }
      }
      return found;
    }

    hover(event) {
      const feature = event.target.closest(".draglayer") ? this.featureAt(event) : -1;
      this.tooltip.classList.toggle("active", feature >= 0);
      if (feature < 0) return;
      const group = this.groupOf(feature);
      const { names, details, numbers = [], labels, classes } = this.base;
      const known = numbers.filter(([, values]) => values[feature] != null);
      const figures = known.map(([label, values]) => `${label}: ${NUMBER.format(values[feature])}`);
      const lines = [names[feature], details?.[feature] ?? labels[classes[feature]], ...figures].filter(Boolean);
      this.tooltip.textContent = [...lines, ...(group ? [`In cluster ${group}`] : [])].join("\n");
      this.tooltip.style.left = `${event.clientX + 14}px`;
      this.tooltip.style.top = `${event.clientY + 14}px`;
    }

    // Put the base into a copy of the overlay as vector shapes, for export.
    addTo(figure) {
      const { paths, boxes, classes, colours } = this.base;
      const line = { color: BORDER, width: this.borderWidth(paths.length) };
      figure.layout.shapes = colours
        .map((fillcolor, number) => {
          const path = paths.filter((_, feature) => classes[feature] === number).join("");
          return { type: "path", layer: "below", fillrule: "evenodd", path, fillcolor, line };
        })
        .filter((shape) => shape.path);
      const dots = this.features.filter((feature) => !paths[feature]);
      figure.data.unshift({
        mode: "markers",
        x: dots.map((feature) => boxes[4 * feature]),
        y: dots.map((feature) => boxes[4 * feature + 1]),
        marker: { size: 2 * this.dot, color: dots.map((feature) => colours[classes[feature]]), line },
        showlegend: false,
      });
      const rings = paths.filter((path, feature) => this.base.hatched?.[feature] === "1").join("").split("M").slice(1);
      const points = rings.flatMap((ring) => [...ring.split("L").map((point) => point.split(",").map(Number)), [null, null]]);
      figure.data.unshift({
        mode: "none",
        x: points.map(([x]) => x),
        y: points.map(([, y]) => y),
        fill: "toself",
        fillcolor: "rgba(0,0,0,0)",
        fillpattern: { shape: "/", size: 6, solidity: 0.12, fgcolor: "#283038", bgcolor: "rgba(0,0,0,0)" },
        showlegend: false,
      });
      const { title, keys } = this.base.legend;
      for (const [name, color] of keys) {
        const marker = { symbol: color ? "square" : "line-ne", size: 16, color, line: { color: BORDER, width: 1 } };
        figure.data.push({ mode: "markers", x: [null], y: [null], name, marker });
      }
      Object.assign(figure.layout, {
        showlegend: true,
        legend: { title: { text: title }, y: 0.5, traceorder: "normal" },
        margin: { l: 20, r: 170, b: 20 },
      });
    }
  }

  const waiting = {};
  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.map = {
    // Show `base` under the graph, and tie its groups to the rows of a grid, if there is one.
    link(base, selectedRows, graphId, gridId) {
      cancelAnimationFrame(waiting[graphId]);
      const plot = document.getElementById(graphId)?.closest(".plot");
      const graph = plot?.querySelector(".js-plotly-plot");
      if (!base || !plot) return;
      if (!graph?._fullLayout) {
        waiting[graphId] = requestAnimationFrame(() => dash_clientside.map.link(base, selectedRows, graphId, gridId));
        return;
      }
      plot.areaMap ??= new AreaMap(plot, graph, (group, click) => {
        dash_clientside.set_props(`${graphId}-click`, { data: { ...click, at: Date.now() } });
        if (!gridId) return;
        const grid = dash_ag_grid.getApi(gridId);
        const row = grid.getRowNode(String(group));
        if (!row) return grid.deselectAll();
        row.setSelected(true);
        grid.ensureNodeVisible(row);
      });
      plot.areaMap.show(base, selectedRows?.[0]?.cluster ?? 0);
    },
  };
})();
