"""What an analysis page declares, and the state that its address holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import dash
from pydantic import BaseModel

import analysis
from analysis.examples import EXAMPLES, examples_of
from analysis.settings import Settings
from backend import jobs
from backend.datasets import Source
from backend.web import current_owner
from components import controls
from components.slider import live_slider
from components.upload import Opened
from components.views import Views

Values = Mapping[str, Any]
SHARED_FILES = ("data", "population", "boundaries")


@dataclass(frozen=True, eq=False)
class Page:
    """A page for the analysis `method`.

    `guess` proposes settings for new files, and `form` gives the fields for them, which are
    those named in `roles`. `side` gives the other fields: of these, `live` change the result
    without a new run, and `per_table` are cleared for a new table. `files` titles the folds
    of further files; one with no title stands in plain view. `hints` replaces a file's usual line
    of help. The sliders in `aside` are placed by `side`. `widgets` replaces the usual widget of a
    section's choice, given its id and value. An upload follows the user between pages that declare
    the same `shares`, with the roles of that class. With `satscan`, the table may be the files of
    a SaTScan analysis.
    """

    method: str
    views: Views
    files: Mapping[str, str]
    roles: Sequence[str]
    guess: Callable[[Opened], dict[str, Any]]
    form: Callable[[Opened, Values, bool], list[Any]]
    side: Callable[[Values], list[Any]]
    live: Sequence[str] = ()
    per_table: Sequence[str] = ()
    widgets: Mapping[str, Callable[[str, Any], Any]] = field(default_factory=dict)
    shares: type[Settings] | None = None
    satscan: bool = False
    hints: Mapping[str, str] = field(default_factory=dict)
    aside: Sequence[str] = ()

    @classmethod
    def named(cls, method: str) -> "Page":
        pages = (entry.get("page") for entry in dash.page_registry.values())
        return next(page for page in pages if isinstance(page, cls) and page.method == method)

    @property
    def settings(self) -> type[Settings]:
        return analysis.METHODS[self.method].settings

    @property
    def ahead(self) -> list[str]:
        """The sliders that start a new run on large data, each through a hidden setting."""
        return sorted(analysis.METHODS[self.method].ahead)

    def slider(self, name: str) -> Any:
        spec = controls.specs(self.settings)[name]
        return live_slider(self.id(name), name, spec, name in self.views.playable)

    def id(self, *parts: str) -> str:
        """The id of a component that this page's own callbacks write to."""
        return "-".join((self.method, *parts))


class PageState(BaseModel):
    """What the address holds, so that a reload restores it: ids and settings, never data."""

    sources: dict[str, Source]
    settings: dict[str, Any] = {}
    live: dict[str, Any] = {}
    section: str | None = None
    confirmed: bool = True
    shown: str | None = None

    @classmethod
    def from_address(cls, page: Page, text: str) -> Self:
        """The state in `text`, as far as it is usable; else the page's first example."""
        try:
            state = cls.model_validate_json(text)
        except ValueError:
            state = cls(sources={})
        if "data" not in state.sources:
            name, example = next(iter(examples_of(page.method).items()))
            return cls(sources={"data": Source(id=name)}, settings=example.settings_on(page.method))
        state.settings, state.live = map(page.settings.usable, (state.settings, state.live))
        job = jobs.status(current_owner(), state.shown or "")
        if not job or job.request.method != page.method:
            state.shown = None
        return state

    def adopting(self, page: Page, text: str) -> Self | None:
        """This state with the upload that another page left in `text`, if that differs."""
        other = self.from_address(page, text)
        if not page.shares or other.sources["data"].id in EXAMPLES:
            return None
        fields = page.shares.model_fields
        theirs, ours = (
            {name: each.settings.get(name, fields[name].default) for name in fields}
            for each in (other, self)
        )
        shared = {key: other.sources[key] for key in SHARED_FILES if key in other.sources}
        if theirs == ours and shared == {
            key: self.sources[key] for key in SHARED_FILES if key in self.sources
        }:
            return None
        same = self.sources["data"].id == shared["data"].id
        own = {key: each for key, each in self.sources.items() if same and key not in SHARED_FILES}
        more = {key: each for key, each in other.sources.items() if key in page.files}
        settings = (self.settings if same else {}) | theirs
        return type(self)(sources=own | more | shared, settings=settings, confirmed=other.confirmed)
