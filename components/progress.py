"""Following a job: progress, cancel, errors, and which result is on show.

A page writes to the store "job": {"id": ...} for a submitted job, `refused(error)`,
or {"waiting": text}. The store "shown" then holds the id of the last job that
finished, and stays as it is while later ones run or fail. A job that can show its
unfinished work takes its place at once, and is written there again as it grows.
"""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from analysis.disclosure import Released
from analysis.errors import InputError
from backend import jobs, runs
from backend.web import current_owner

PATIENCE = 0.25  # seconds that a request waits for the job to end; less than between polls
POLLS_PER_DRAWING = 4


def refused(error: InputError) -> dict[str, Any]:
    return {"error": error.message, "control": error.control}


def status_parts(prefix: str = "") -> list[Any]:
    """The bar that shows a job's progress or its error, and the timer that polls it."""
    bar = [
        html.Span(id=f"{prefix}status-text", className="status-text", role="status"),
        html.Progress(id=f"{prefix}status-progress", max="1", title="Progress"),
        dmc.Button(
            "Cancel", id=f"{prefix}cancel", className="cancel", variant="default", size="compact-sm"
        ),
        dmc.Button("Run again", id=f"{prefix}rerun", className="rerun", size="compact-sm"),
    ]
    timer = dcc.Interval(id=f"{prefix}poll", interval=400, max_intervals=0)
    return [html.Div(bar, className="status"), timer]


def status_bar(shown: str | None) -> html.Div:
    stores = [dcc.Store(id="job"), dcc.Store(id="shown", data=shown), dcc.Store(id="problem")]
    return html.Div([*status_parts(), *stores], className="status-holder")


def standing(job: jobs.Job | None, latest: dict[str, Any]) -> tuple[str, str]:
    """The class of the results and the text of the bar, for a job or for what `latest` says."""
    if job and job.state == "done":
        return "current", ""
    if job and job.state == "running":
        return "running", f"{job.message or 'Starting'}… {job.progress:.0%}"
    if job and job.state == "failed":
        return "failed", job.message
    if "error" in latest:
        return "failed", latest["error"]
    if "waiting" in latest:
        return "waiting", latest["waiting"]
    if job and job.request.journal:
        return "stopped", "Stopped. The simulations are kept: Run again goes on from them."
    return "stopped", "The run was stopped."


def shown_job(shown: str | None) -> jobs.Job:
    job = jobs.status(current_owner(), shown or "")
    if job is None or not (job.state == "done" or job.request.shows_unfinished):
        raise PreventUpdate
    return job


def shown_result(shown: str | None, live: dict[str, Any]) -> Released[Any]:
    """The result on show, at the live settings. Callbacks have no other way to a result."""
    try:
        return runs.result(current_owner(), shown_job(shown).request, live)
    except InputError as error:  # a live setting out of bounds, which the status bar reports
        raise PreventUpdate from error


def _has_begun(owner: str, job: jobs.Job) -> bool:
    try:
        return runs.so_far(owner, job.request) is not None
    except InputError:  # which the job is about to report
        return False


@callback(
    Output("results", "className"),
    Output("status-text", "children"),
    Output("status-progress", "value"),
    Output("poll", "max_intervals"),
    Output("shown", "data"),
    Output("problem", "data"),
    Input("job", "data"),
    Input("poll", "n_intervals"),
    Input("cancel", "n_clicks"),
    State("shown", "data"),
    State("problem", "data"),
    prevent_initial_call=True,
)
def _follow(
    latest: dict[str, Any] | None, polls: int, _clicks: int, shown: str | None, problem: Any
) -> tuple[Any, ...]:
    if not latest:
        raise PreventUpdate
    owner = current_owner()
    if "cancel.n_clicks" in ctx.triggered_prop_ids and "id" in latest:
        jobs.cancel(owner, latest["id"])
    job = jobs.wait(owner, latest["id"], PATIENCE) if "id" in latest else None
    if job and job.state == "failed":
        latest = refused(InputError(job.message, job.control))

    state, text = standing(job, latest)
    due = state != "running" or not (polls or 0) % POLLS_PER_DRAWING
    grown = job and due and state in ("running", "stopped") and _has_begun(owner, job)
    if job and (state == "current" or grown):
        now_shown: str | None = job.id
    else:  # the last result stays, unless its file was deleted
        now_shown = shown if shown and jobs.status(owner, shown) else None
    growing = bool(job and job.id == now_shown and job.request.shows_unfinished)
    now_problem = latest if state == "failed" else None
    return (
        f"results {state}" + " empty" * (not now_shown) + " growing" * growing,
        text,
        str(job.progress if job else 0),
        -1 if state == "running" else 0,
        now_shown if now_shown != shown or growing and due else no_update,
        now_problem if now_problem or problem else no_update,
    )
