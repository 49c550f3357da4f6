"""A section that runs a method of its own, as a job, while it is in view.

The page writes the run on show and its live settings to the section's store "wanted".
The store "job" remembers the job for them, and the run whose figures are up.
"""

from typing import Any

from dash import Input, Output, State, callback, ctx, dcc, html
from dash.exceptions import PreventUpdate

from analysis.errors import InputError
from analysis.results import Caution
from backend import jobs, runs
from backend.runs import Request
from backend.web import current_owner
from components import sections
from components.page import Page
from components.progress import PATIENCE, refused, shown_job, standing, status_parts
from components.sections import Updates, Writer
from components.views import Section


def frame(page: Page, section: Section, body: list[Any]) -> html.Div:
    own = page.id(section.name, "")
    stores = [dcc.Store(id=f"{own}wanted"), dcc.Store(id=f"{own}job", data={})]
    return html.Div(
        [
            html.Div([*status_parts(own), *stores], className="status-holder"),
            html.Div(
                [html.Ul(id=f"{own}cautions", className="cautions"), *body], className="outcome"
            ),
        ],
        id=f"{own}results",
        className="follow-up running empty",
    )


def connect(page: Page, section: Section) -> None:
    own = page.id(section.name, "")
    write = Writer(
        (f"{own}results", "className"),
        (f"{own}status-text", "children"),
        (f"{own}status-progress", "value"),
        (f"{own}poll", "max_intervals"),
        (f"{own}job", "data"),
        (f"{own}cautions", "children"),
        *sections.live_targets(page, section),
        *sections.fixed_targets(page, section),
    )

    @callback(
        write.outputs,
        Input(f"{own}wanted", "data"),
        Input(f"{own}table", "value"),
        Input(f"{own}poll", "n_intervals"),
        Input(f"{own}cancel", "n_clicks"),
        Input(f"{own}rerun", "n_clicks"),
        State(f"{own}job", "data"),
        prevent_initial_call=True,
    )
    def follow(wanted: Any, tab: str, _polls: int, _cancel: int, _rerun: int, last: Any) -> Any:
        if not wanted:
            raise PreventUpdate
        owner, updates, drawn = current_owner(), Updates(), last.get("drawn")
        try:
            job = _job(own, _request(section, wanted), last.get("id", ""))
            if job and job.state == "done":
                result = runs.result(owner, job.request, wanted["live"])
                updates = sections.draw(page, section, result, wanted["shown"], tab)
                if drawn != wanted["shown"]:
                    updates |= sections.draw_fixed(page, section, result, wanted["shown"])
                drawn = wanted["shown"]
                general = runs.result(owner, shown_job(drawn).request, {}).notices
                updates[f"{own}cautions", "children"] = [
                    html.Li(each)
                    for each in result.notices
                    if isinstance(each, Caution) and each not in general
                ]
            state, text = standing(job, {})
        except InputError as error:
            job, (state, text) = None, standing(None, refused(error))
        empty = drawn != wanted["shown"] or state == "failed"
        return write(
            updates
            | {
                (f"{own}results", "className"): f"follow-up {state}" + " empty" * empty,
                (f"{own}status-text", "children"): text,
                (f"{own}status-progress", "value"): str(job.progress if job else 0),
                (f"{own}poll", "max_intervals"): -1 if state == "running" else 0,
                (f"{own}job", "data"): {"id": job.id if job else "", "drawn": drawn},
            }
        )

    @callback(
        Output(f"{own}file", "data"),
        Input(f"{own}download", "n_clicks"),
        State(f"{own}table", "value"),
        State(f"{own}wanted", "data"),
        State(f"{own}job", "data"),
        prevent_initial_call=True,
    )
    def download(_clicks: int, name: str, wanted: Any, last: Any) -> Any:
        request = shown_job(last.get("id")).request
        return sections.csv_file(runs.result(current_owner(), request, wanted["live"]), name)


def _request(section: Section, wanted: dict[str, Any]) -> Request:
    job = shown_job(wanted["shown"])
    if job.state != "done":
        raise InputError("This step waits for the main run to finish.")
    main = job.request
    return Request.of(str(section.method), main.sources, main.settings | wanted["live"])


def _job(own: str, request: Request, last: str) -> jobs.Job | None:
    """The job for `request`. One that was stopped or that failed runs again only when asked."""
    owner = current_owner()
    if f"{own}cancel.n_clicks" in ctx.triggered_prop_ids:
        jobs.cancel(owner, last)
    job = jobs.status(owner, last)
    if not job or job.request != request or f"{own}rerun.n_clicks" in ctx.triggered_prop_ids:
        last = jobs.submit(owner, request)
    # Before polling has begun, no poll can overtake a longer wait.
    return jobs.wait(owner, last, PATIENCE * (1 if ctx.triggered_id == f"{own}poll" else 2))
