// Figures are downloaded from the browser, on white, under their title and the dataset's.
document.addEventListener("click", (event) => {
  const format = event.target.dataset?.export;
  if (!format) return;
  const card = event.target.closest("[data-figure]");
  const graph = card.querySelector(".js-plotly-plot");
  // Plotly reads tags and entities in titles.
  const plain = (node) =>
    (node?.textContent ?? "").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

  const figure = structuredClone({ data: graph.data, layout: graph.layout });
  const map = card.querySelector(".plot").areaMap;
  map?.addTo(figure);
  Object.assign(figure.layout, {
    paper_bgcolor: "white",
    margin: { ...figure.layout.margin, t: 80 },
    title: {
      text: plain(card.querySelector("h3")),
      subtitle: {
        text: ["dataset-title", "headline"].map((id) => plain(document.getElementById(id))).join(". "),
      },
      x: 0.02,
      xanchor: "left",
    },
  });
  const [width, height] = map ? [1280, 720] : [900, 506];
  const scale = format === "png" ? 2 : 1;
  Plotly.downloadImage(figure, { format, width, height, scale, filename: card.dataset.figure });
});
