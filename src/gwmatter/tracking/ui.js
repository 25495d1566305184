// Defaults for MLflow's UI. Each is set once in a browser, so a user's own choices then stay.
function setDefaults(columns) {
  const read = Storage.prototype.getItem.bind(localStorage);
  const isFirstTime = (name) => !read(`gwmatter ${name}`) && !localStorage.setItem(`gwmatter ${name}`, "set");
  if (isFirstTime("mode")) {
    localStorage.setItem("mlflow.workflowType_v1", JSON.stringify("machine_learning"));
    localStorage.setItem("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true");
  }
  // The printed link names a shared view for plain servers, which would hide this browser's own.
  history.replaceState(history.state, "", location.href.replace("&viewStateShareKey=scores", ""));
  const sweeps = (new URLSearchParams(location.search).get("open") || "").split(",").filter(Boolean);

  // An experiment's view is stored under its id, so it is amended as the UI asks for it.
  const getItem = Storage.prototype.getItem;
  Storage.prototype.getItem = function (key) {
    if (this === localStorage && /^MLflowLocalStorage-.*-ExperimentPage-.*ReactComponentState$/.test(key)) {
      const view = JSON.parse(read(key) || "{}");
      if (isFirstTime(key)) {
        const names = Object.keys(columns);
        Object.assign(view, { selectedColumns: names, columnOrder: names, columnWidths: columns });
      }
      for (const id of sweeps) view.runsExpanded = { [id]: true, ...view.runsExpanded };
      localStorage.setItem(key, JSON.stringify(view));
    }
    return getItem.call(this, key);
  };
}
