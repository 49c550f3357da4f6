// Files go straight to the upload route, so that neither Dash nor memory has to hold them.
(() => {
  function send(zone, files) {
    // A table and its dictionary, or SaTScan's files, belong together and go as one form.
    const { together } = zone.dataset;
    const [file] = files;
    const suffix = file.name.toLowerCase().replace(/.*\./, ".");
    const form = together && (files.length > 1 || together.split(",").includes(suffix)) && new FormData();
    if (form) for (const each of files) form.append("files", each);
    const size = [...files].reduce((sum, each) => sum + each.size, 0);
    const problem = zone.querySelector(".problem");
    const progress = zone.querySelector(".upload-progress");
    zone.request?.abort();
    problem.textContent = size > Number(zone.dataset.limit) ? zone.dataset.tooLarge : "";
    if (problem.textContent) return;

    const request = (zone.request = new XMLHttpRequest());
    request.open("PUT", `${zone.dataset.url}?${new URLSearchParams({ name: file.name })}`);
    request.responseType = "json";
    request.upload.onprogress = (event) => {
      progress.querySelector("progress").value = event.loaded / event.total;
    };
    request.onloadend = () => progress.classList.remove("active");
    request.onload = request.onerror = () => {
      if (request.status === 201) {
        dash_clientside.set_props({ uploaded: zone.dataset.key }, { data: request.response.id });
      } else {
        problem.textContent = request.response?.error ?? "The upload did not arrive. Try again.";
      }
    };
    progress.classList.add("active");
    request.send(form || file);
  }

  document.addEventListener("click", (event) => {
    const zone = event.target.closest(".upload");
    if (event.target.closest(".upload-progress button")) zone.request?.abort();
    if (event.target.closest(".upload-button")) {
      const input = Object.assign(document.createElement("input"), {
        type: "file",
        accept: [zone.dataset.accept, zone.dataset.together].filter(Boolean).join(),
        multiple: Boolean(zone.dataset.together),
        onchange: () => input.files.length && send(zone, input.files),
      });
      input.click();
    }
  });

  // A spreadsheet copies its cells as tab-separated text.
  document.addEventListener("paste", (event) => {
    const zone = event.target.closest?.(".upload textarea")?.closest(".upload");
    if (!zone) return;
    event.preventDefault();
    send(zone, [new File([event.clipboardData.getData("text/plain")], "Pasted cells.tsv")]);
  });
  document.addEventListener("beforeinput", (event) => event.target.matches(".upload textarea") && event.preventDefault());

  // A file dropped beside a zone must not replace the page.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = event.target.closest(".upload") ? "copy" : "none";
  });
  document.addEventListener("drop", (event) => {
    const zone = event.target.closest(".upload");
    if (!zone || !event.dataTransfer.files.length) return;
    event.preventDefault();
    send(zone, event.dataTransfer.files);
  });
})();
